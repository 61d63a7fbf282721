// A Vulkan program that draws, and has never heard of Preheat. It does what its arguments say, in order:
//
//   +MANNER, -MANNER   from now on, or no longer: each is tested for where it applies, in the other files
//   device, end        creates the device, and destroys it with all that was made on it
//   V.spv,F.spv        creates a pipeline, which becomes the current one. Prints a result that is not success, and
//                      "early" if the call returns while a gate of the test layer is shut. Two more files are its
//                      tessellation stages
//                      With +objects it binds the two as shader objects instead
//   A.spv              creates a module and destroys it; with +compute, a compute pipeline
//   end_instance       destroys the instance and not the device
//   older, destroy     makes the first pipeline the current one; destroys the latest
//   frames=N, idle     N frames that draw with the current pipeline; one that draws nothing
//   look               such a frame, which is read back: prints how red it is
//   begin, bind, draw, show   the steps of `look`
//   dispatch           a frame that only dispatches the current pipeline. Prints a result that is not success
//   [ WORDS ]          follows these words on one other thread, and waits for that
//   pause              sleeps for 300 ms
//   name, private      names the current pipeline; keeps private data for it, and prints what is read back
//   built              sets private data in silence, which waits for the build
//   measure_commands   asks how much memory the current pipeline's device-generated commands need
//   cache=FILE         from now on passes a VkPipelineCache, which is read from that file and saved at the end
//   shut=NAME, open    shuts a gate; opens all
//   soon               another thread opens all, once this one has been asleep for a while
//   begun=NAME         waits until a compile has come to that gate
//   await=FILE         prints "waiting", and draws frames until that file exists; await_quietly=FILE draws none
#include "../ended_thread.hpp"
#include "canvas.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <thread>
#include <utility>

namespace drawing_game {

std::set<std::string> manners;

std::string text_of(const std::string& file) {
    return {std::istreambuf_iterator<char>{std::ifstream{file, std::ios::binary}.rdbuf()}, {}};
}

namespace {

class Script {
public:
    void follow(const std::string& word) {
        const std::string value = word.substr(word.find('=') + 1);
        if (word == "]") {
            std::thread{[this, words = *std::exchange(m_for_other_thread, {})] {
                std::ranges::for_each(words, [this](const std::string& one) { follow(one); });
            }}.join();
        } else if (m_for_other_thread) {
            m_for_other_thread->push_back(word);
        } else if (word.starts_with('+')) {
            manners.insert(word.substr(1));
        } else if (word.starts_with('-')) {
            manners.erase(word.substr(1));
        } else if (word.find(',') != std::string::npos && has("objects")) {
            m_canvas->bind_shader_objects(word);
        } else if (word.find(',') != std::string::npos || (word.ends_with(".spv") && has("compute"))) {
            has("thread") ? run_on_wine_thread([&] { create(word); }) : create(word);
        } else if (word.ends_with(".spv")) {
            vkDestroyShaderModule(m_canvas->device, create_module(m_canvas->device, word), nullptr);
        } else if (word.starts_with("frames=")) {
            for (int left = std::stoi(value); left != 0; --left) {
                frame(false);
            }
        } else if (word.starts_with("cache=")) {
            open_cache(value);
        } else if (word.starts_with("shut=")) {
            std::ofstream{m_gates / value}.flush();
        } else if (word.starts_with("begun=")) {
            while (text_of(std::getenv("TEST_LAYER_LOG")).find("gate " + value) == std::string::npos) {
                std::this_thread::sleep_for(std::chrono::milliseconds{1});
            }
        } else if (word.starts_with("await")) {
            std::cerr << "waiting" << std::endl;
            while (!std::filesystem::exists(value)) {
                if (word.starts_with("await=")) {
                    frame(false);
                }
                std::this_thread::sleep_for(std::chrono::milliseconds{5});
            }
        } else {
            m_steps.at(word)();
        }
    }

private:
    template <class Value> static void say(const Value& value) { std::cout << value << ' ' << std::flush; }

    void create(const std::string& files) {
        const Helps helps{m_cache, m_current};
        const VkResult result = has("compute") ? create_compute_pipeline(m_canvas->device, files, m_current)
                                               : create_pipeline(*m_canvas, files, helps, m_current);
        if (result != VK_SUCCESS) {
            say(result);
        } else if (!is_empty(m_gates)) {
            say("early");
        }
        m_pipelines.push_back(m_current);
    }

    void frame(bool is_shown) {
        m_canvas->begin();
        m_canvas->bind(m_current);
        m_canvas->draw();
        submit(is_shown);
    }

    void submit(bool is_shown) {
        if (const VkResult result = m_canvas->submit(is_shown); result != VK_SUCCESS) {
            say(result);
        } else if (is_shown) {
            say(m_canvas->red());
        }
    }

    void dispatch() {
        m_canvas->begin(m_current);
        submit(false);
    }

    void open_gates() const {
        for (const auto& gate : std::filesystem::directory_iterator{m_gates}) {
            remove(gate);
        }
    }

    // Time in which it is only waiting for a core does not count, so a busy machine changes nothing.
    void open_gates_once_held_up() const {
        for (int times_asleep = 0; times_asleep != 10;) {
            std::this_thread::sleep_for(std::chrono::milliseconds{10});
            times_asleep += text_of("/proc/self/status").find("State:\tS") != std::string::npos ? 1 : 0;
        }
        open_gates();
    }

    void open_cache(const std::string& file) {
        const std::string data = text_of(file);
        const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, data.size(),
                                             data.data()};
        vkCreatePipelineCache(m_canvas->device, &info, nullptr, &m_cache);
        m_cache_file = file;
    }

    void name() const {
        const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                                 VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(m_current),
                                                 "mine"};
        m_canvas->load<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(m_canvas->device, &info);
    }

    uint64_t keep_private_data() const {
        VkDevice device = m_canvas->device;
        const VkPrivateDataSlotCreateInfo info{VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
        VkPrivateDataSlot slot = VK_NULL_HANDLE;
        vkCreatePrivateDataSlot(device, &info, nullptr, &slot);
        uint64_t data = 0;
        vkSetPrivateData(device, VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(m_current), slot, 77);
        vkGetPrivateData(device, VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(m_current), slot, &data);
        vkDestroyPrivateDataSlot(device, slot, nullptr);
        return data;
    }

    void destroy() {
        vkDestroyPipeline(m_canvas->device, m_pipelines.back(), allocator_for("allocator"));
        m_pipelines.pop_back();
    }

    void end() {
        while (!m_pipelines.empty()) {
            destroy();
        }
        if (size_t size = 1 << 16; m_cache != VK_NULL_HANDLE) {
            std::string data(size, '\0');
            vkGetPipelineCacheData(m_canvas->device, m_cache, &size, data.data());
            std::ofstream{m_cache_file, std::ios::binary} << data.substr(0, size);
            vkDestroyPipelineCache(m_canvas->device, m_cache, nullptr);
        }
        m_canvas.reset();
    }

    const std::filesystem::path m_gates = std::getenv("TEST_LAYER_GATES");
    std::optional<Canvas> m_canvas;
    std::vector<VkPipeline> m_pipelines;
    VkPipeline m_current = VK_NULL_HANDLE;
    VkPipelineCache m_cache = VK_NULL_HANDLE;
    std::string m_cache_file;
    std::optional<std::vector<std::string>> m_for_other_thread;
    const std::map<std::string, std::function<void()>> m_steps{
        {"device", [this] { m_canvas.emplace(); }},
        {"end", [this] { end(); }},
        {"end_instance", [this] { m_canvas->destroy_instance(); }},
        {"older", [this] { m_current = m_pipelines.front(); }},
        {"destroy", [this] { destroy(); }},
        {"idle", [this] { m_canvas->begin(), submit(false); }},
        {"look", [this] { frame(true); }},
        {"begin", [this] { m_canvas->begin(); }},
        {"bind", [this] { m_canvas->bind(m_current); }},
        {"draw", [this] { m_canvas->draw(); }},
        {"show", [this] { submit(true); }},
        {"dispatch", [this] { dispatch(); }},
        {"[", [this] { m_for_other_thread.emplace(); }},
        {"pause", [] { std::this_thread::sleep_for(std::chrono::milliseconds{300}); }},
        {"name", [this] { name(); }},
        {"private", [this] { say(keep_private_data()); }},
        {"built", [this] { keep_private_data(); }},
        {"measure_commands", [this] { m_canvas->measure_generated_commands(m_current); }},
        {"open", [this] { open_gates(); }},
        {"soon", [this] { std::thread{[this] { open_gates_once_held_up(); }}.detach(); }}};
};

} // namespace
} // namespace drawing_game

int main(int argc, char** argv) try {
    // It is not destroyed, so a script may exit with its device alive.
    static auto* script = new drawing_game::Script;
    for (int i = 1; i < argc; ++i) {
        script->follow(argv[i]);
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
