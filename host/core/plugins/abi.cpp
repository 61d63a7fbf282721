#include "host/core/plugins/abi.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/config/words.hpp"

#include <preheat/plugin.hpp>

namespace preheat::plugins {
namespace {

Answer answer_from(const preheat_answer& answer) {
    if (answer.reply == PREHEAT_REPLY_GIVEN) {
        return {PREHEAT_REPLY_GIVEN, Bytes{view(answer.bytes)}};
    }
    return answer.reply == PREHEAT_REPLY_NONE ? Answer{PREHEAT_REPLY_NONE} : Answer{};
}

static_assert(PREHEAT_ABI_MINOR == 1, "Once a struct has grown, its first size must still be accepted below.");

} // namespace

Answer ask(const preheat_answerer& answerer, const Question& question) {
    if (answerer.ask == nullptr) {
        return {};
    }
    const preheat_question asked{.struct_size = sizeof(preheat_question),
                                 .index_count = static_cast<uint32_t>(question.indices.size()),
                                 .indices = question.indices.data(),
                                 .topic = question.topic.c_str(),
                                 .name = question.name.c_str(),
                                 .fallback = {question.fallback.reply, bytes_of(question.fallback.bytes)},
                                 .alternative = {question.alternative.reply, bytes_of(question.alternative.bytes)}};
    Bytes bytes;
    const preheat_sink sink = sink_into(bytes);
    const preheat_reply reply = answerer.ask(answerer.context, &asked, &sink);
    if (reply == PREHEAT_REPLY_GIVEN) {
        return {reply, std::move(bytes)};
    }
    return reply == PREHEAT_REPLY_NONE || reply == PREHEAT_REPLY_DEFAULT ? Answer{reply} : Answer{};
}

Program program_from(const preheat_program& program) {
    if (program.struct_size < sizeof(preheat_program)) {
        refuse("a program's struct_size is {}. Set it to sizeof(preheat_program).", program.struct_size);
    }
    if (program.format == nullptr || *program.format == '\0') {
        refuse("a program has no format.");
    }
    if (program.bytes.data == nullptr && program.bytes.size != 0) {
        refuse("a program has {} bytes, but their address is null.", program.bytes.size);
    }
    const ByteView bytes = view(program.bytes);
    return {{program.format, program.stage, text_of(program.entry), hash_bytes(bytes)}, bytes};
}

Question question_from(const preheat_question& question) {
    if (question.struct_size < sizeof(preheat_question)) {
        refuse("a question's struct_size is {}. Set it to sizeof(preheat_question).", question.struct_size);
    }
    if (question.topic == nullptr || *question.topic == '\0') {
        refuse("a question has no topic.");
    }
    if (question.indices == nullptr && question.index_count != 0) {
        refuse("a question has {} indices, but their address is null.", question.index_count);
    }
    return {.topic = question.topic,
            .name = text_of(question.name),
            .indices = std::vector<uint64_t>(question.indices, question.indices + question.index_count),
            .fallback = answer_from(question.fallback),
            .alternative = answer_from(question.alternative)};
}

Error error_from(preheat_status status, std::string_view message) {
    const std::string_view reason = config::trim(message);
    return Error{std::string{reason.empty() ? "the plugin failed and gave no reason." : reason},
                 status <= PREHEAT_STOPPED || status == PREHEAT_UNAVAILABLE ? status : preheat_status{PREHEAT_FAILED}};
}

} // namespace preheat::plugins
