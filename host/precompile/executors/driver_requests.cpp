#include "host/precompile/executors/driver_requests.hpp"

namespace preheat::precompile {

Hash identity_of_32_bit_worker() {
    return hash_bytes(PREHEAT_VERSION);
}

Bytes DriverRequests::result_of(Request kind, Unpacker arguments, const platform::Channel& channel) {
    switch (kind) {
    case Request::open_device: {
        const auto which = arguments.get<vulkan::DeviceRequest>();
        m_device = vulkan::open_device(which, arguments.get<vulkan::Options>());
        m_has_device = true;
        return pack(m_device->profile());
    }
    case Request::build: {
        const auto description = arguments.get<ByteView>();
        const auto modules = arguments.get<std::vector<vulkan::ModuleCode>>();
        return pack(device().build_ahead(description, modules, arguments.get<std::vector<vulkan::LibraryData>>()));
    }
    case Request::build_batch:
        return pack(build_each(arguments.get<std::vector<vulkan::BuildUnit>>(), channel));
    default:
        fail("an unknown request");
    }
}

vulkan::PipelineBuilder& DriverRequests::device() const {
    if (!m_has_device) {
        fail("no device is open");
    }
    return *m_device;
}

// Asks the command at most once, for the modules that are not kept.
DriverRequests::Modules DriverRequests::modules_of(std::span<const vulkan::BuildUnit> units,
                                                   const platform::Channel& channel) {
    Modules code;
    std::vector<Hash> missing;
    for (const vulkan::BuildUnit& unit : units) {
        for (const Hash& module : unit.modules) {
            if (!code.contains(module) && !code.emplace(module, m_modules.find(module)).first->second) {
                missing.push_back(module);
            }
        }
    }
    if (!missing.empty()) {
        channel.send(pack(Response::question, missing));
        auto sent = unpack<std::vector<Bytes>>(channel.receive());
        for (size_t i = 0; i != missing.size(); ++i) {
            code[missing[i]] = std::make_shared<const Stage>(Stage{std::move(sent.at(i))});
            m_modules.keep(missing[i], code[missing[i]]);
        }
    }
    return code;
}

std::vector<Bytes> DriverRequests::build_each(const std::vector<vulkan::BuildUnit>& units,
                                              const platform::Channel& channel) {
    vulkan::PipelineBuilder& builder = device();
    const Modules code = modules_of(units, channel);
    return results_of_first(units, [&](const vulkan::BuildUnit& unit) {
        std::vector<vulkan::ModuleCode> modules;
        modules.reserve(unit.modules.size());
        for (const Hash& module : unit.modules) {
            modules.push_back({module, code.at(module)->spirv});
        }
        return builder.build_ahead(unit.description, modules, {});
    });
}

} // namespace preheat::precompile
