#pragma once
#include "host/frontends/api/conditions.hpp"

namespace preheat::api {

// Logs why each of a device's pipelines had to be compiled, and counts the reasons for the report. [any thread]
class CompileLog {
public:
    explicit CompileLog(const Log& log) : m_log(log) {} // `log` outlives this object.

    void add(const std::string& pipeline, std::span<const Condition> missed);
    // Replaces what an earlier play has stored, and from then on writes only what has changed.
    void save(store::Store& store);

private:
    const Log& m_log;
    std::mutex m_mutex;
    std::map<Condition, frame::MissedCondition> m_missed;
    bool m_is_saved = false;
};

} // namespace preheat::api
