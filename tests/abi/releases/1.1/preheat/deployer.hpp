// The C++ helper for a deployer plugin. <preheat/deployer.h> has the contract. The class has a nested class `Job`,
// which is built from the plugin, and whose destructor undoes whatever was not committed:
//
//   Status begin(const preheat_deploy_target&, bool& exists);
//   Status put(const preheat_product&, const preheat_product_source&);
//   Status read_back(const preheat_product_visitor&);
//   Status commit(const preheat_sink& path);
#pragma once
#include <preheat/deployer.h>
#include <preheat/plugin.hpp>

#include <memory>

namespace preheat::detail {

template <class Plugin> preheat_deployer deployer_table() {
    using Job = typename Plugin::Job;
    preheat_deployer table{};
    table.struct_size = sizeof table;
    table.begin = [](const void* self, const preheat_deploy_target* target, uint32_t* exists, void** job,
                     const preheat_sink* error) {
        return guarded(error, [&] {
            auto begun = std::make_unique<Job>(*static_cast<const Plugin*>(self));
            bool found = false;
            Status status = begun->begin(*target, found);
            *exists = found;
            *job = status.ok() ? begun.release() : nullptr;
            return status;
        });
    };
    table.put = [](void* job, const preheat_product* product, const preheat_product_source* source,
                   const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Job*>(job)->put(*product, *source); });
    };
    table.read_back = [](void* job, const preheat_product_visitor* visitor, const preheat_sink* error) {
        return guarded(error, [&] { return static_cast<Job*>(job)->read_back(*visitor); });
    };
    table.commit = [](void* job, const preheat_sink* path, const preheat_sink* error) {
        const std::unique_ptr<Job> ending{static_cast<Job*>(job)};
        return guarded(error, [&] { return ending->commit(*path); });
    };
    table.abort = [](void* job) { delete static_cast<Job*>(job); };
    return table;
}

} // namespace preheat::detail

// PREHEAT_DEPLOYER(Class, "name", "version", settings...)
#define PREHEAT_DEPLOYER(Plugin, ...) PREHEAT_DETAIL_EXPORT(Plugin, PREHEAT_KIND_DEPLOYER, deployer_table, __VA_ARGS__)
