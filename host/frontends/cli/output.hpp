// Results go to standard output, and all else to standard error. Each call writes one line, in which control
// characters are escaped, so a name cannot add a line, break the JSON or steer the terminal.
#pragma once
#include "host/tools/report/html.hpp"

#include <string>
#include <vector>

namespace boost::json {
class object;
}

namespace preheat::cli {

using report::size_text;

void print(std::string_view line);
// Prints a line of a summary. Without a title it continues the one above.
void print_row(std::string_view title, std::string_view text);
void print(const boost::json::object& result);
// Throws if standard output could not take it all.
void finish_output();

// Only a tool's output, which is quoted as "\n  | LINE", gets lines of its own. [any thread]
void print_stderr(std::string_view line);
void print_stderr(const boost::json::object& line);
// Stays at the bottom of the terminal until it is replaced; empty removes it. [any thread]
void show_status_line(std::string line);

// Prints a line for each, and one "error" for all.
void report_failure(const std::vector<std::string>& messages, bool as_json);

} // namespace preheat::cli
