#include "tests/system/scripted_translator.hpp"

namespace preheat::test {
namespace {

const ScriptedTranslator* script = nullptr;

struct Plugin {
    static constexpr const char* formats = "one|two";
    static constexpr TextSetting salt_setting{.key = "salt"};
    std::string salt;

    explicit Plugin(const Settings& settings) : salt(settings.get(salt_setting)) {}

    Status translate(const preheat_program& program, const Questions& host, const preheat_stage_sinks& stage) const {
        const Translation made = script->translate(program, salt, host);
        write(stage.spirv, made.spirv);
        write(stage.own, made.own);
        return {};
    }

    Status finish(const preheat_finish_inputs& inputs, const preheat_stage_sinks& stage) const {
        write(stage.spirv, script->finish(inputs));
        return {};
    }
};

void require(preheat_status status) {
    if (status != PREHEAT_OK) {
        throw std::runtime_error{preheat_last_error()};
    }
}

} // namespace

struct ScriptedGame::Tables {
    preheat_translator translator = detail::translator_table<Plugin>();
    detail::Library<Plugin, 1> library{PREHEAT_KIND_TRANSLATOR, &translator, "scripted", "1", Plugin::salt_setting};
};

std::string module_with(std::string text) {
    text.resize(text.size() / 4 * 4 + 4);
    return std::string{"\x03\x02\x23\x07"}.append(16, '\0') + text;
}

preheat_answerer answerer_for(const Surroundings& surroundings) {
    return {const_cast<Surroundings*>(&surroundings),
            [](void* context, const preheat_question* question, const preheat_sink* sink) {
                const Questions::Answer answer = (*static_cast<const Surroundings*>(context))(*question);
                write(*sink, answer.bytes);
                return answer.reply;
            }};
}

ScriptedGame::ScriptedGame() {
    script = &translator;
}

ScriptedGame::~ScriptedGame() {
    end();
}

void ScriptedGame::start(std::vector<const char*> overrides) {
    end();
    log.clear();
    m_tables = std::make_unique<Tables>();
    m_tables->translator.code_id = translator.code_id.c_str();
    m_tables->translator.finish = translator.finish ? m_tables->translator.finish : nullptr;
    overrides.insert(overrides.end(), {"log.level=info", nullptr});
    const std::array<const preheat_library*, 2> linked_in{m_tables->library.get()};
    const std::string cache_text = cache.string();
    const preheat_options options{
        .struct_size = sizeof options,
        .strict = 1,
        .cache_dir = cache_text.c_str(),
        .overrides = overrides.data(),
        .linked_in = linked_in.data(),
        .log = [](void* self, preheat_log_level,
                  const char* line) { static_cast<ScriptedGame*>(self)->log.emplace_back(line); },
        .log_context = this};
    require(preheat_open(&options, &m_game));
}

void ScriptedGame::end() {
    preheat_close(std::exchange(m_game, nullptr));
}

ScriptedGame::Stage ScriptedGame::resolve(const preheat_program& program, const Surroundings& surroundings) const {
    const preheat_answerer answerer = answerer_for(surroundings);
    preheat_stage* stage = nullptr;
    require(preheat_resolve(m_game, &program, &answerer, &stage));
    return {stage, preheat_stage_release};
}

ScriptedGame::Stage ScriptedGame::finish(const Stage& stage, const Stage& previous, std::string_view state) const {
    preheat_stage* finished = nullptr;
    require(preheat_finish(m_game, stage.get(), previous.get(), bytes_of(state), &finished));
    return {finished, preheat_stage_release};
}

Translation ScriptedGame::content(const Stage& stage) {
    const preheat_stage_bytes bytes = preheat_stage_get(stage.get());
    return {std::string{view(bytes.spirv)}, std::string{view(bytes.own)}};
}

preheat_figures ScriptedGame::figures() const {
    preheat_figures figures{sizeof figures};
    preheat_get_figures(m_game, &figures);
    return figures;
}

} // namespace preheat::test
