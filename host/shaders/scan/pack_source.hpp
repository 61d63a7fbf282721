#pragma once
#include "host/core/plugins/deferred_exception.hpp"
#include "host/shaders/scan/input.hpp"

#include <preheat/container.h>

#include <map>

namespace preheat::scan {

// A file as a container plugin reads it, for one call into the plugin. It keeps the first exception of that call's
// callbacks, and fails every read from then on.
class PackSource {
public:
    struct Sibling {
        Input::Read read; // In any order.
        uint64_t size = 0;
    };
    // Returns none if there is no such file.
    using OpenSibling = std::function<std::optional<Sibling>(const std::string& name)>;

    // The references outlive this object. `path` is for messages.
    PackSource(Input& input, const std::string& name, const std::string& path, const OpenSibling& open_sibling);
    PackSource(const PackSource&) = delete;
    PackSource& operator=(const PackSource&) = delete;

    [[nodiscard]] const preheat_source& abi() const { return m_itself.abi; }
    [[nodiscard]] plugins::DeferredException& failure() { return m_failure; }

private:
    struct Opened {
        PackSource* owner = nullptr;
        Input::Read read;
        preheat_source abi{};
    };

    void describe(Opened& opened, const std::string& name, uint64_t size, bool in_order);
    size_t read_input(uint64_t offset, char* buffer, size_t size);
    const preheat_source* sibling(const std::string& name);

    Input& m_input;
    const std::string& m_path;
    const OpenSibling& m_open_sibling;
    uint64_t m_read_end = 0;
    Opened m_itself;
    std::map<std::string, Opened> m_siblings; // One that does not exist has no `read`.
    plugins::DeferredException m_failure;
};

} // namespace preheat::scan
