#include "host/frontends/cli/output.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/printable.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <iostream>
#include <mutex>

namespace preheat::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

std::mutex error_stream_mutex;
std::string status_line;

// A tool's output keeps its line ends. The margin shows that such a line is a quotation.
std::string with_quoted_lines(std::string_view message) {
    constexpr std::string_view margin = "\n  | ";
    size_t end = message.find(margin);
    std::string lines = printable(message.substr(0, end));
    while (end != std::string_view::npos) {
        message.remove_prefix(end + margin.size());
        end = message.find(margin);
        lines.append(margin).append(
            printable(boost::algorithm::replace_all_copy(std::string{message.substr(0, end)}, "\t", "    ")));
    }
    return lines;
}

} // namespace

void print(std::string_view line) {
    std::cout << printable(line) << '\n';
}

void print_row(std::string_view title, std::string_view text) {
    print(format("{:<11}{}", title, text));
}

void print(const boost::json::object& result) {
    print(printable_json(boost::json::serialize(result)));
}

void finish_output() {
    if (!std::cout.flush()) {
        fail("standard output cannot be written");
    }
}

void print_stderr(std::string_view line) {
    const std::lock_guard lock{error_stream_mutex};
    std::cerr << format("{}{}\n{}", status_line.empty() ? "" : clear_line, with_quoted_lines(line), status_line);
}

void print_stderr(const boost::json::object& line) {
    print_stderr(printable_json(boost::json::serialize(line)));
}

void show_status_line(std::string line) {
    line = printable(line);
    const std::lock_guard lock{error_stream_mutex};
    if (line != status_line) {
        status_line = std::move(line);
        std::cerr << format("{}{}", clear_line, status_line);
    }
}

void report_failure(const std::vector<std::string>& messages, bool as_json) {
    show_status_line("");
    for (const std::string& message : messages) {
        print_stderr(message);
    }
    if (as_json) {
        print(boost::json::object{{"error", boost::algorithm::join(messages, "\n")}});
    }
}

} // namespace preheat::cli
