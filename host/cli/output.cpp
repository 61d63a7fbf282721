#include "host/cli/output.hpp"

#include "host/base/error.hpp"

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/nowide/utf/convert.hpp>

#include <algorithm>
#include <iostream>
#include <mutex>

namespace preheat::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

std::mutex error_stream_mutex;
std::string status_line;

// File names need not be UTF-8.
std::string valid_utf8(std::string_view text) {
    return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

std::string printable(std::string_view text) {
    std::string result = valid_utf8(text);
    std::ranges::replace_if(
        result, [](unsigned char letter) { return letter < ' ' && letter != '\n' && letter != '\t'; }, '?');
    return result;
}

} // namespace

std::string size_text(uint64_t bytes) {
    return format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

void print(std::string_view line) {
    std::cout << printable(line) << '\n';
}

void print_row(std::string_view title, std::string_view text) {
    print(format("{:<11}{}", title, text));
}

void print(const boost::json::object& result) {
    print(boost::json::serialize(result));
}

void finish_output() {
    if (!std::cout.flush()) {
        fail("standard output cannot be written");
    }
}

void remark(std::string_view lines) {
    const std::lock_guard lock{error_stream_mutex};
    std::cerr << format("{}{}\n{}", status_line.empty() ? "" : clear_line, printable(lines), status_line);
}

void remark(const boost::json::object& line) {
    remark(boost::json::serialize(line));
}

void show_status_line(std::string line) {
    const std::lock_guard lock{error_stream_mutex};
    if (line != status_line) {
        status_line = std::move(line);
        std::cerr << format("{}{}", clear_line, status_line);
    }
}

void report_failure(std::string_view message, bool as_json) {
    show_status_line("");
    remark(message);
    if (as_json) {
        print(boost::json::object{{"error", message}});
    }
}

} // namespace preheat::cli
