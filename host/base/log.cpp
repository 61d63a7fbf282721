#include "host/base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <optional>

namespace preheat {
namespace {

constexpr size_t max_file_bytes = 4 << 20;

spdlog::level::level_enum to_spdlog(Log::Level level) {
    static_assert(static_cast<int>(Log::Level::error) == spdlog::level::err);
    return level == Log::Level::off ? spdlog::level::off : static_cast<spdlog::level::level_enum>(level);
}

class ListenerSink : public spdlog::sinks::base_sink<std::mutex> {
public:
    explicit ListenerSink(Log::Listener listener) : m_listener(std::move(listener)) {}

private:
    void sink_it_(const spdlog::details::log_msg& line) override {
        m_listener(static_cast<Log::Level>(line.level), {line.payload.data(), line.payload.size()});
    }
    void flush_() override {}

    Log::Listener m_listener;
};

// It ends at its first failure: if spdlog cannot open the next file, it goes on writing to a null one.
class FileSink : public spdlog::sinks::base_sink<std::mutex> {
public:
    explicit FileSink(const std::filesystem::path& file) : m_file(std::in_place, file.native(), max_file_bytes, 1) {}

private:
    void sink_it_(const spdlog::details::log_msg& line) override {
        try {
            if (m_file) {
                m_file->log(line);
                m_file->flush();
            }
        } catch (const spdlog::spdlog_ex&) {
            m_file.reset();
        }
    }
    void flush_() override {}

    std::optional<spdlog::sinks::rotating_file_sink_st> m_file;
};

} // namespace

Log::Log() : m_logger(std::make_shared<spdlog::logger>("preheat")) {
    // By default spdlog reports a failure on standard error, which belongs to the game.
    m_logger->set_error_handler([](const std::string&) {});
}

void Log::set_level(Level level) {
    m_logger->set_level(to_spdlog(level));
}

void Log::add_listener(Listener listener) {
    m_logger->sinks().push_back(std::make_shared<ListenerSink>(std::move(listener)));
}

void Log::add_file(const std::filesystem::path& file) {
    m_logger->sinks().push_back(std::make_shared<FileSink>(file));
}

bool Log::wants(Level level) const {
    return !m_logger->sinks().empty() && m_logger->should_log(to_spdlog(level));
}

void Log::write(Level level, fmt::string_view pattern, fmt::format_args arguments) const {
    if (wants(level)) {
        m_logger->log(to_spdlog(level), format_with(pattern, arguments));
    }
}

} // namespace preheat
