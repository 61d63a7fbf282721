#pragma once
#include "tests/system/sandbox.hpp"

namespace preheat::test {

// Runs the scripted game or another, whose cache is named after it.
struct Layered : Sandbox {
    std::filesystem::path program = build_folder() / "tests/bin/scripted_game";
    const std::filesystem::path ini = folder / "settings/preheat/preheat.ini";

    Layered() {
        variables["XDG_CONFIG_HOME"] = folder / "settings";
        variables["TEST_LAYER_GATES"] = folder / "gates";
        // Otherwise the count of hits would depend on who is first.
        variables["PREHEAT_VULKAN_PRELOAD_MIB"] = "0";
        // Otherwise the count of compiles would depend on how long a play takes.
        variables["PREHEAT_VULKAN_OPTIMISED_LINK"] = "off";
        // Otherwise it would depend on how much is compiled by the time the game ends.
        variables["PREHEAT_VULKAN_PARALLEL_COMPILE"] = "off";
        // Otherwise what `run` does during play would depend on how busy this machine is.
        variables["PREHEAT_RUN_IDLE_ONLY"] = "off";
        variables["SteamAppId"] = variables["STEAM_COMPAT_APP_ID"] = "";
    }

    // Those of fetched_driver(), in place of the system's lavapipe.
    void use(const Variables& driver) {
        variables.erase("VK_LAYER_DISABLES");
        for (const auto& [name, value] : driver) {
            variables[name] = value;
        }
    }

    // "a,b" gives the files of two shaders, which the test layer knows by those names.
    [[nodiscard]] std::string spirv(const std::string& names) const {
        const size_t comma = names.find(',');
        const std::string name = names.substr(0, comma);
        const std::filesystem::path file = folder / (name + ".spv");
        if (!exists(file)) {
            const std::string source = "#version 450\nint test_layer_gate_" + name + "; void main() {}";
            run({"glslangValidator", "-V", "-o", file, write_file(folder / "shader.comp", source)});
        }
        return file.string() + (comma == std::string::npos ? "" : ',' + spirv(names.substr(comma + 1)));
    }

    [[nodiscard]] Command under_run(Command command, const Command& flags = {}) const {
        command.insert(command.begin(), "--");
        command.insert(command.begin(), flags.begin(), flags.end());
        command.insert(command.begin(), {build_folder() / "bin/preheat", "run", "--cache-dir", cache});
        return command;
    }

    [[nodiscard]] Command game_with(Command script) const {
        script.insert(script.begin(), program);
        return script;
    }

    // With the layer alone, so that nothing is built before or behind play.
    [[nodiscard]] Variables layer_alone() const {
        Variables all = variables;
        all.insert({{"PREHEAT", "1"}, {"XDG_DATA_DIRS", build_folder() / "share"}, {"PREHEAT_CACHE_DIR", cache}});
#ifdef _WIN32
        all["VK_ADD_IMPLICIT_LAYER_PATH"] = (build_folder() / "share/vulkan/implicit_layer.d").make_preferred();
#endif
        return all;
    }

    // What it printed. Throws unless it ends well and in silence.
    std::string play(const Command& script) const {
        remove(layer_log);
        Outcome outcome = run(game_with(script), layer_alone());
        // Mesa's DRM shim says this whenever a device is opened.
        const std::string_view of_shim = "DRM_IOCTL_GET_CAP: unhandled 0x10\n";
        while (outcome.err.starts_with(of_shim)) {
            outcome.err.erase(0, of_shim.size());
        }
        if (outcome.status != 0 || !outcome.err.empty() || contains(outcome.out, "Validation ")) {
            throw std::runtime_error{"the game gave " + std::to_string(outcome.status) + ": " + outcome.err +
                                     outcome.out};
        }
        return outcome.out;
    }

    Result ask(Command words, const std::string& name = "", int status = 0) const {
        words.insert(words.end(), {"--game", name.empty() ? program.filename().string() : name});
        return preheat(words, status);
    }
    [[nodiscard]] double recorded(const std::string& name = "") const {
        return ask({"status"}, name).number("pipelines");
    }
    [[nodiscard]] std::string work() const {
        return std::to_string(events("compile")) + " compiled, " + std::to_string(events("hit")) + " hit";
    }
};

} // namespace preheat::test
