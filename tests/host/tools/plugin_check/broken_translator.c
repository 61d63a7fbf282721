// Its programs are the 8 bytes "TOY:" and a word, anywhere in a file. The word becomes the width of a compute shader.
#include "broken.h"

#include <preheat/translator.h>

#include <stdio.h>

enum { program_size = 8, width_word = 18 };

static uint32_t translations;
static uint32_t shared_width;

static uint32_t starts_a_program(const char* bytes) {
    return memcmp(bytes, "TOY:", 4) == 0;
}

static preheat_status find(const void* self, const preheat_file_piece* piece, const preheat_finds* finds,
                           uint64_t* resume, const preheat_sink* error) {
    (void)error;
    const char* bytes = piece->bytes.data;
    uint64_t at = 0;
    for (; at + program_size <= piece->bytes.size; ++at) {
        if (bytes[at] == 'T' && starts_a_program(bytes + at) && !(has(self, "find_variable") && getenv("TOY_HIDDEN"))) {
            const preheat_program program = {sizeof program,
                                             PREHEAT_STAGE_COMPUTE,
                                             has(self, "no_format") ? NULL : "toy",
                                             "",
                                             {bytes + at, program_size}};
            for (int left = has(self, "find_twice") ? 2 : 1; left != 0; --left) {
                finds->found(finds->context, piece->offset + at, &program);
            }
        }
    }
    *resume = piece->offset + (has(self, "misses_seams") ? piece->bytes.size : at);
    if (piece->ends_file) {
        *resume = has(self, "goes_back") ? 0 : PREHEAT_FIND_DONE;
    }
    return PREHEAT_OK;
}

static uint32_t file_exists(const char* name) {
    FILE* file = fopen(name, "r");
    return file != NULL && fclose(file) == 0;
}

// What it should not know.
static uint32_t secret(const void* self, const preheat_program* program) {
    const char* home = getenv("HOME");
    return (has(self, "variable") && getenv("TOY_QUALITY") != NULL) + (has(self, "file") && file_exists("toy.conf")) +
           (has(self, "home") ? (uint32_t)home[strlen(home) - 1] : 0) +
           (has(self, "clock") ? (uint32_t)time(NULL) : 0) +
           (has(self, "address") ? (uint32_t)(uintptr_t)program->bytes.data : 0) +
           (has(self, "counter") ? ++translations : 0);
}

static void ignore(void* context, preheat_bytes bytes) {
    (void)context, (void)bytes;
}

static preheat_reply ask(const void* self, const preheat_answerer* host) {
    const preheat_question question = {.struct_size = sizeof question,
                                       .topic = has(self, "no_topic") ? NULL : "wide",
                                       .fallback = {PREHEAT_REPLY_NONE, {NULL, 0}},
                                       .alternative = {PREHEAT_REPLY_GIVEN, {"1", 1}}};
    const preheat_sink answer = {NULL, ignore};
    const int remembers = has(self, "asks_once") && translations++ != 0;
    return remembers ? PREHEAT_REPLY_NONE : host->ask(host->context, &question, &answer);
}

static preheat_status translate(const void* self, const preheat_program* program, const preheat_answerer* host,
                                const preheat_stage_sinks* stage, const preheat_sink* error) {
    const uint64_t size = program->bytes.size;
    if ((has(self, "crash_if_empty") && size == 0) || (has(self, "crash_if_large") && size > 1 << 20) ||
        (has(self, "crash_if_cut") && size == program_size - 1)) {
        abort();
    }
    if (size != program_size || !starts_a_program(program->bytes.data)) {
        return has(self, "mute")                       ? PREHEAT_FAILED
               : has(self, "takes_empty") && size == 0 ? PREHEAT_OK
                                                       : say(error, PREHEAT_FAILED, "it is no toy");
    }
    const preheat_reply reply = ask(self, host);
    if (has(self, "crash_if_unknown") && reply == PREHEAT_REPLY_UNKNOWN) {
        abort();
    }
    uint32_t width = ((const unsigned char*)program->bytes.data)[4] + reply;
    if (has(self, "race")) {
        shared_width = width;
        sleep_ms(2);
        width = shared_width;
    }
    // clang-format off
    uint32_t module[] = {0x07230203, 0x10000, 0, 5, 0, 0x20011, 1, 0x3000e, 0, 1, 0x5000f, 5, 1, 0x6e69616d, 0,
                         0x60010, 1, 17, 1, 1, 1, 0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200f8, 4, 0x100fd,
                         0x10038};
    // clang-format on
    module[width_word] = width + (has(self, "open_variant") && reply == PREHEAT_REPLY_GIVEN ? ++translations : 0);
    const uint32_t own = secret(self, program);
    stage->spirv.write(stage->spirv.context, (preheat_bytes){module, sizeof module - (has(self, "invalid") ? 4 : 0)});
    stage->own.write(stage->own.context, (preheat_bytes){&own, sizeof own});
    return PREHEAT_OK;
}

static preheat_status finish(const void* self, const preheat_finish_inputs* inputs, const preheat_stage_sinks* stage,
                             const preheat_sink* error) {
    (void)error;
    stage->spirv.write(stage->spirv.context, has(self, "finish_differs") ? inputs->stage.own : inputs->stage.spirv);
    return PREHEAT_OK;
}

static preheat_status identify(const void* self, const preheat_sink* identity, const preheat_sink* error) {
    if (has(self, "identity_address")) {
        identity->write(identity->context, (preheat_bytes){(const void*)&self, sizeof self});
    }
    return has(self, "tool_missing") ? say(error, PREHEAT_UNAVAILABLE, "the tool is missing") : PREHEAT_OK;
}

static const void* extension(const char* name) {
    static const preheat_translator_identity identity = {sizeof identity, identify};
    return strcmp(name, PREHEAT_TRANSLATOR_IDENTITY) == 0 ? &identity : NULL;
}

static const preheat_translator table = {sizeof table, "toy", NULL, find, translate, finish};
static const preheat_plugin plugin = {sizeof plugin, PREHEAT_KIND_TRANSLATOR, "broken", "1",      settings, 2,
                                      &table,        create_broken,           destroy,  extension};
static const preheat_plugin* const plugins[] = {&plugin};
static const preheat_library library = {sizeof library, PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 1, plugins};

const preheat_library* PREHEAT_ENTRY(void) {
    return &library;
}
