#pragma once
#include "host/core/plugins/translator.hpp"
#include "tests/support/files.hpp"

#include <map>

namespace preheat::test {

inline const plugins::PluginList& shipped_plugin_list() {
    static const std::vector<std::filesystem::path> folders{build_folder() / "lib/preheat"};
    static const plugins::PluginList plugin_list{{}, folders};
    return plugin_list;
}

// Each setting is "KEY=VALUE".
inline plugins::Translator shipped_translator(const std::string& name, std::vector<std::string> settings = {}) {
    for (std::string& setting : settings) {
        setting.insert(0, "translator." + name + ".");
    }
    const plugins::Plugin* plugin = shipped_plugin_list().find(PREHEAT_KIND_TRANSLATOR, name);
    if (plugin == nullptr) {
        throw std::runtime_error{"the translator " + name + " is not built"};
    }
    return {*plugin, config::Config{{.overrides = settings}}};
}

// It lives as long as the tests do, which spares them glslang's slow start.
inline const plugins::Translator& default_glslang() {
    static const plugins::Translator translator = shipped_translator("glslang");
    return translator;
}

// Answers what it was told to, and else as precompiling does.
struct ScriptedHost {
    std::map<std::string, std::string> answers; // By Question::text().
    std::vector<Question> asked;

    Answer operator()(const Question& question) {
        asked.push_back(question);
        if (const auto answer = answers.find(question.text()); answer != answers.end()) {
            return {PREHEAT_REPLY_GIVEN, answer->second};
        }
        return question.topic == PREHEAT_TOPIC_INCLUDE ? Answer{PREHEAT_REPLY_NONE} : question.fallback;
    }

    [[nodiscard]] std::string questions() const {
        std::string text;
        for (const Question& question : asked) {
            text += (text.empty() ? "" : ", ") + question.text();
        }
        return text;
    }
};

inline Bytes translate(const plugins::Translator& translator, const ProgramId& id, ByteView bytes,
                       ScriptedHost* host = nullptr) {
    ScriptedHost plain;
    return translator.translate({id, bytes}, std::ref(host != nullptr ? *host : plain)).spirv;
}

// A module that differs for each `number`.
inline Bytes compute_module(int number, const std::string& declarations = "", const std::string& statements = "") {
    return translate(default_glslang(), {"glsl", PREHEAT_STAGE_COMPUTE},
                     "#version 450\n" + declarations + "layout(binding = 0) buffer B { int n; };\nvoid main() { n = " +
                         std::to_string(number) + ";" + statements + "}\n");
}

// The message of what `call` throws; empty if it does not.
template <class Call> std::string error_of(Call call) {
    try {
        (void)call();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "";
}

} // namespace preheat::test
