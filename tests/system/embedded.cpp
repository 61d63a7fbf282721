#include "tests/system/embedded.hpp"

#include <array>
#include <sstream>

namespace preheat::test {
namespace {

template <class Function> Function load(VkInstance instance, const char* name) {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
}

preheat_program program_of(preheat_stage_kind kind, const std::string& source) {
    return {sizeof(preheat_program), kind, "glsl", nullptr, {source.data(), source.size()}};
}

} // namespace

std::string gated(const std::string& name) {
    return "int test_layer_gate_" + name + ";" + empty_main;
}

Opened::Opened() {
    setenv("XDG_CONFIG_HOME", (folder / "settings").c_str(), 1);
    REQUIRE_OK(open());
}

Opened::~Opened() {
    preheat_close(handle);
}

preheat_status Opened::open(Overrides overrides, uint32_t strict) {
    REQUIRE_OK(preheat_close(handle));
    overrides.push_back(nullptr);
    std::vector libraries = linked_in;
    libraries.push_back(nullptr);
    const std::string cache_text = cache.string();
    const preheat_options options{.struct_size = sizeof options,
                                  .strict = strict,
                                  .cache_dir = cache_text.c_str(),
                                  .overrides = overrides.data(),
                                  .linked_in = libraries.data(),
                                  .log =
                                      [](void* context, preheat_log_level, const char* line) {
                                          auto& self = *static_cast<Opened*>(context);
                                          const std::lock_guard lock{self.m_mutex};
                                          (self.m_log += line) += '\n';
                                      },
                                  .log_context = this};
    return preheat_open(&options, &handle);
}

std::string Opened::log() const {
    const std::lock_guard lock{m_mutex};
    return m_log;
}

Stage Opened::stage(preheat_stage_kind kind, const std::string& code, const preheat_answerer* answerer) const {
    const std::string source = "#version 450\n" + code;
    const preheat_program program = program_of(kind, source);
    preheat_stage* resolved = nullptr;
    REQUIRE_OK(preheat_resolve(handle, &program, answerer, &resolved));
    return {resolved, preheat_stage_release};
}

Stage Opened::request(preheat_stage_kind kind, const std::string& code, const preheat_snapshot* snapshot) const {
    const std::string source = "#version 450\n" + code;
    const preheat_program program = program_of(kind, source);
    preheat_stage* requested = nullptr;
    REQUIRE_OK(preheat_request(handle, &program, snapshot, &requested));
    return {requested, preheat_stage_release};
}

uint64_t Opened::translated_live() const {
    preheat_figures figures{sizeof figures};
    preheat_get_figures(handle, &figures);
    return figures.translated_live;
}

std::string Opened::setting(const std::string& name) const {
    std::map<std::string, std::string> all;
    const auto keep = [](void* context, const preheat_menu_item* item) {
        (*static_cast<decltype(all)*>(context))[item->name] =
            std::string{item->value} + (item->chosen != 0 ? " chosen" : "") +
            (item->needs_restart != 0 ? " restart" : "") + (item->in_use == 0 ? " unused" : "");
    };
    preheat_list_settings(handle, keep, &all);
    return all[name];
}

Attached::Attached() {
    variables["TEST_LAYER_FAULTS"] = "1";
    variables["TEST_LAYER_DRIVER"] = "";
    variables["TEST_LAYER_GATES"] = folder / "gates";
    attach();
}

Attached::~Attached() {
    remove_all(folder / "gates");
    quit();
    BOOST_TEST(validation == "");
}

void Attached::attach() {
    for (const auto& [name, value] : variables) {
        setenv(name.c_str(), value.c_str(), 1);
    }
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo instance{
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
    BOOST_TEST_REQUIRE(vkCreateInstance(&instance, nullptr, &gpu.instance) == VK_SUCCESS);
    const VkDebugUtilsMessengerCreateInfoEXT listening{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = [](auto, auto, const auto* data, void* lines) -> VkBool32 {
            *static_cast<std::string*>(lines) += data->pMessage;
            return VK_FALSE;
        },
        .pUserData = &validation};
    load<PFN_vkCreateDebugUtilsMessengerEXT>(gpu.instance, "vkCreateDebugUtilsMessengerEXT")(gpu.instance, &listening,
                                                                                             nullptr, &m_messenger);
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical_device);

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkDeviceCreateInfo created{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
    REQUIRE_OK(preheat_complete_device_info(handle, &gpu, &created));
    BOOST_TEST_REQUIRE(vkCreateDevice(gpu.physical_device, &created, nullptr, &vulkan) == VK_SUCCESS);
    REQUIRE_OK(preheat_attach(handle, &gpu, &created, vulkan, &device));
    commands = begin_commands();
}

void Attached::quit() {
    if (vulkan == VK_NULL_HANDLE) {
        return;
    }
    for (VkCommandPool pool : std::exchange(m_pools, {})) {
        vkDestroyCommandPool(vulkan, pool, nullptr);
    }
    BOOST_TEST(preheat_detach(std::exchange(device, nullptr)) == PREHEAT_OK, preheat_last_error());
    BOOST_TEST(preheat_close(std::exchange(handle, nullptr)) == PREHEAT_OK, preheat_last_error());
    vkDestroyDevice(std::exchange(vulkan, VK_NULL_HANDLE), nullptr);
    load<PFN_vkDestroyDebugUtilsMessengerEXT>(gpu.instance, "vkDestroyDebugUtilsMessengerEXT")(gpu.instance,
                                                                                               m_messenger, nullptr);
    vkDestroyInstance(gpu.instance, nullptr);
}

void Attached::restart(const Overrides& overrides) {
    quit();
    remove(layer_log);
    REQUIRE_OK(open(overrides, 1));
    attach();
}

void Attached::start() const {
    create_directories(game);
    const std::string game_text = game.string();
    const std::array<const char*, 2> paths{game_text.c_str()};
    const preheat_start_options options{sizeof options, paths.data()};
    REQUIRE_OK(preheat_start(device, &options));
}

VkCommandBuffer Attached::begin_commands() {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    vkCreateCommandPool(vulkan, &pool, nullptr, &m_pools.emplace_back());
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, m_pools.back(),
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    vkAllocateCommandBuffers(vulkan, &one, &buffer);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vkBeginCommandBuffer(buffer, &begin);
    return buffer;
}

bool Attached::end_frame() {
    vkEndCommandBuffer(commands);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vkBeginCommandBuffer(commands, &begin);
    return preheat_end_frame(device, 0, 0) != 0;
}

preheat_status Attached::declare(const Stage& first, const Stage& second, preheat_pipeline*& pipeline) const {
    return preheat_declare_graphics(device, std::array{first.get(), second.get()}.data(), 2, &info, &pipeline);
}

preheat_pipeline* Attached::graphics(const std::string& fragment_code) const {
    preheat_pipeline* pipeline = nullptr;
    REQUIRE_OK(
        declare(request(PREHEAT_STAGE_VERTEX, empty_main), request(PREHEAT_STAGE_FRAGMENT, fragment_code), pipeline));
    return pipeline;
}

preheat_pipeline* Attached::compute(const Stage& stage) const {
    preheat_pipeline* pipeline = nullptr;
    REQUIRE_OK(preheat_declare_compute(device, stage.get(), nullptr, &pipeline));
    return pipeline;
}

preheat_pipeline* Attached::compute_file(const std::string& name) const {
    preheat_stage* stage = nullptr;
    REQUIRE_OK(preheat_request_file(handle, (game / name).string().c_str(), PREHEAT_STAGE_COMPUTE, nullptr, &stage));
    return compute({stage, preheat_stage_release});
}

preheat_play_figures Attached::figures() const {
    preheat_play_figures figures{sizeof figures};
    preheat_get_play_figures(device, &figures);
    return figures;
}

std::string Attached::names_in(const std::string& event) const {
    std::istringstream lines{exists(layer_log) ? read_file(layer_log) : ""};
    std::string names;
    for (std::string kind, name, rest; lines >> kind >> name && std::getline(lines, rest);) {
        names += kind == event ? name + ' ' : "";
    }
    return names;
}

} // namespace preheat::test
