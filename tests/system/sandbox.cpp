#include "tests/system/sandbox.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace preheat::test {
namespace {

boost::json::value find(const std::string& json, const std::string& pointer) {
    return boost::json::parse(json).at_pointer('/' + pointer);
}

} // namespace

double Result::number(const std::string& pointer) const {
    const boost::json::value value = find(out, pointer);
    return value.is_array() ? static_cast<double>(value.as_array().size()) : value.to_number<double>();
}

std::string Result::text(const std::string& pointer) const {
    const boost::json::value value = find(out, pointer);
    return value.is_string() ? std::string{value.as_string()} : serialize(value);
}

std::string Result::counts(std::initializer_list<const char*> keys) const {
    std::string line;
    for (const char* key : keys) {
        line += (line.empty() ? "" : ", ") + std::string{key} + ' ' + text(key);
    }
    return line;
}

Command Sandbox::command(const char* program, Command words) const {
    words.insert(words.begin(), build_folder() / "bin" / program);
    words.insert(words.end(), {"--cache-dir", cache, "--json"});
    return words;
}

Result Sandbox::run_program(const char* program, const Command& words, int status) const {
    remove(layer_log);
    const Outcome outcome = run(command(program, words), variables);
    if (outcome.status != status || contains(outcome.out + outcome.err, "Validation ")) {
        throw std::runtime_error{words.at(0) + " gave " + std::to_string(outcome.status) + ":\n" + outcome.err +
                                 outcome.out};
    }
    return {outcome};
}

Result Sandbox::precompile(Command flags, int status) const {
    flags.insert(flags.begin(), {"precompile", game});
    return preheat(flags, status);
}

void Sandbox::shader(const std::string& name, const std::string& marker, const std::string& head) const {
    write_file(game / name, "#version 450\n" + head + "\nvoid main() { int " + marker + " = 1; }\n");
}

} // namespace preheat::test
