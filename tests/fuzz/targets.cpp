#include "tests/fuzz/targets.hpp"

#include "host/core/plugins/translator.hpp"
#include "tests/support/files.hpp"

namespace preheat::fuzz {

std::filesystem::path scratch_file(const char* name, ByteView content) {
    static const test::TempFolder folder;
    remove(folder / name); // Writing over a file would wait for the disk.
    return test::write_file(folder / name, content);
}

const plugins::PluginList& built_plugins() {
    static const plugins::PluginList plugin_list{{}, std::vector{test::build_folder() / "lib/preheat"}};
    return plugin_list;
}

const config::Config& default_config() {
    static const config::Config config{{.file = scratch_file("empty.ini", "")}};
    return config;
}

store::Store new_store() {
    static const Log log;
    static const std::filesystem::path folder = default_config().file().parent_path();
    return {
        std::make_unique<store::Backend>(*built_plugins().find(PREHEAT_KIND_CACHE, "memory"), default_config(), folder),
        log};
}

Bytes sample_module(int variant) {
    const plugins::Translator glslang{*built_plugins().find(PREHEAT_KIND_TRANSLATOR, "glslang"), default_config()};
    const std::string source = format("#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() {{\n"
                                      "colour = gl_FragCoord{};\n"
                                      "for (int i = 0; i < 4; ++i) colour += sin(colour.yzwx) * float(i); }}",
                                      variant == 0 ? "" : format(" * {}.5", variant));
    return glslang.translate({{"glsl", PREHEAT_STAGE_FRAGMENT}, source}, {}).spirv;
}

} // namespace preheat::fuzz
