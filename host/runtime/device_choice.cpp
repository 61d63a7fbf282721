#include "host/runtime/device_choice.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/paths.hpp"
#include "host/vulkan/device/driver_variables.hpp"

namespace preheat::runtime {
namespace {

constexpr store::Key choice_key{store::tables::device_choice, {}};

struct Environment {
    std::string executable;
    vulkan::DriverVariables variables;
};

// It is local, since the next play stores it again.
constexpr store::Key environment_key{store::tables::environment, {}};

store::Key program_key() {
    return {store::tables::environment, hash_bytes("program")};
}

void put_if_changed(store::Store& store, const store::Key& key, Bytes value) {
    if (store.get(key) != value) {
        store.put(key, std::move(value));
    }
}

} // namespace

std::optional<vulkan::DeviceConfiguration> chosen_configuration(store::Store& store) {
    const auto choice = store.get(choice_key);
    if (!choice) {
        return std::nullopt;
    }
    vulkan::DeviceConfiguration configuration{unpack<vulkan::DeviceChoice>(*choice)};
    if (const auto stored = configuration.choice.unmodified ? std::nullopt : store.get(environment_key)) {
        auto [executable, variables] = unpack<Environment>(*stored);
        configuration.executable = std::move(executable);
        configuration.variables = std::move(variables);
    }
    return configuration;
}

std::string embedding_program(store::Store& store) {
    return store.get(program_key()).value_or(Bytes{});
}

void remember_device_choice(store::Store& store, const vulkan::DeviceChoice& choice) {
    if (!choice.unmodified) {
        const Environment environment{vulkan::own_name_for_driver(platform::own_program().string()),
                                      vulkan::own_driver_variables()};
        put_if_changed(store, environment_key, pack(environment));
        put_if_changed(store, program_key(), platform::own_program().filename().string());
    }
    put_if_changed(store, choice_key, pack(choice));
}

} // namespace preheat::runtime
