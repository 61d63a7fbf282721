// The translator whose records the samples hold. Its `code_id` makes it the same one in every build, so what it asks
// and makes must never change. With FROZEN_TRANSLATOR=off it makes nothing, so that a result can only be a stored one.
#include <preheat/translator.h>

#include <stdlib.h>
#include <string.h>

enum { width_at = 18, height_at, depth_at, word_count = 35 };
static const uint32_t empty_compute_shader[word_count] = {
    0x07230203, 0x10000,    0,       5,       0, 0x20011, 1, 0x3000e, 0, 1,       0x5000f, 5,
    1,          0x6e69616d, 0,       0x60010, 1, 17,      1, 1,       1, 0x20013, 2,       0x30021,
    3,          2,          0x50036, 2,       1, 0,       3, 0x200f8, 4, 0x100fd, 0x10038};

static void put(const preheat_sink* sink, const void* data, size_t size) {
    sink->write(sink->context, (preheat_bytes){data, size});
}

static preheat_status refuse(const preheat_sink* error, const char* reason) {
    put(error, reason, strlen(reason));
    return PREHEAT_FAILED;
}

static int is_off(void) {
    const char* state = getenv("FROZEN_TRANSLATOR");
    return state != NULL && strcmp(state, "off") == 0;
}

static int starts_with(preheat_bytes bytes, const char* start) {
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

static void keep_digit(void* digit, preheat_bytes answer) {
    if (answer.size != 0) {
        *(uint32_t*)digit = (uint32_t)(*(const char*)answer.data - '0');
    }
}

static uint32_t ask_for_digit(const preheat_answerer* host, preheat_question question) {
    uint32_t digit = 1;
    question.struct_size = sizeof question;
    host->ask(host->context, &question, &(preheat_sink){&digit, keep_digit});
    return digit;
}

static preheat_status find(const void* self, const preheat_file_piece* piece, const preheat_finds* finds,
                           uint64_t* resume, const preheat_sink* error) {
    (void)self, (void)error;
    if (starts_with(piece->bytes, "frozen ")) {
        const preheat_program program = {sizeof program, PREHEAT_STAGE_COMPUTE, "frozen", NULL, piece->bytes};
        finds->found(finds->context, 0, &program);
    }
    *resume = PREHEAT_FIND_DONE;
    return PREHEAT_OK;
}

static preheat_status translate(const void* self, const preheat_program* program, const preheat_answerer* host,
                                const preheat_stage_sinks* stage, const preheat_sink* error) {
    (void)self;
    if (starts_with(program->bytes, "frozen fatal")) {
        _Exit(70);
    }
    if (is_off() || starts_with(program->bytes, "frozen wrong")) {
        return refuse(error, is_off() ? "the translator is off" : "the program is wrong");
    }
    const preheat_question width = {.topic = PREHEAT_TOPIC_MACRO,
                                    .name = "WIDTH",
                                    .fallback = {PREHEAT_REPLY_NONE},
                                    .alternative = {PREHEAT_REPLY_GIVEN, {"2", 1}}};
    const preheat_question height = {.topic = PREHEAT_TOPIC_INCLUDE, .name = "height.txt"};
    const preheat_question unit = {.topic = "unit",
                                   .index_count = 2,
                                   .indices = (uint64_t[]){1, 300},
                                   .fallback = {PREHEAT_REPLY_GIVEN, {"7", 1}}};
    uint32_t words[word_count];
    memcpy(words, empty_compute_shader, sizeof words);
    words[width_at] = ask_for_digit(host, width);
    words[height_at] = ask_for_digit(host, height);
    put(&stage->spirv, words, sizeof words);
    put(&stage->own, &(char){(char)('0' + ask_for_digit(host, unit))}, 1);
    return PREHEAT_OK;
}

static preheat_status finish(const void* self, const preheat_finish_inputs* inputs, const preheat_stage_sinks* stage,
                             const preheat_sink* error) {
    (void)self;
    if (is_off()) {
        return refuse(error, "the translator is off");
    }
    uint32_t words[word_count];
    memcpy(words, inputs->stage.spirv.data, sizeof words);
    keep_digit(&words[depth_at], inputs->state);
    put(&stage->spirv, words, sizeof words);
    stage->own.write(stage->own.context, inputs->stage.own);
    return PREHEAT_OK;
}

static preheat_status create(const preheat_settings* settings, const preheat_sink* error, void** self) {
    (void)settings, (void)error;
    *self = NULL;
    return PREHEAT_OK;
}

static void destroy(void* self) {
    (void)self;
}

const preheat_library* preheat_entry(void) {
    static const preheat_translator table = {sizeof table, "frozen", "never changed", find, translate, finish};
    static const preheat_plugin plugin = {sizeof plugin,   PREHEAT_KIND_TRANSLATOR, "frozen",          "1",
                                          .table = &table, .create = create,        .destroy = destroy};
    static const preheat_plugin* const plugins[] = {&plugin};
    static const preheat_library library = {sizeof library, PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 1, plugins};
    return &library;
}
