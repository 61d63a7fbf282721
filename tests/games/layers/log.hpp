// A layer's log is $GAMES_LOG_FOLDER/PID.LAYER, which layer_logs.py reads. Each line is written at once, so that a
// process that is killed loses nothing. A line is fields with tabs between them, and the first says what it is about.
#pragma once
#include "chain.hpp"

#include <cstdint>
#include <sstream>
#include <string>

namespace games {

// Each layer defines it.
extern const char* const layer_name;

// On the clock that all processes share.
uint64_t now_ns();

// Opens $GAMES_LOG_FOLDER/PID.SUFFIX, and ends the process if it cannot.
int open_log_file(const std::string& suffix);

void write_line(const std::string& line);

// [any thread]
template <typename... Fields> void log(const char* subject, const Fields&... fields) {
    std::ostringstream line;
    line.imbue(std::locale::classic());
    line << subject;
    ((line << '\t' << fields), ...);
    write_line(line.str() + '\n');
}

// device  EXECUTABLE  NEXT_LAYER'S_LIBRARY  DEVICE_NAME
void log_device(const Device& device);

} // namespace games
