// How a translator learns about a program's surroundings, and how a game answers.
//
// The host stores each question and answer with the result, and asks again on every use. So a question names a
// place ("the texture whose handle is at buffer 1, offset 32"), never a value that only held once.
#ifndef PREHEAT_QUESTION_H
#define PREHEAT_QUESTION_H

#include <preheat/base.h>

// `name` is a path from the program's folder, with '/' between its parts. The answer is the file's content.
#define PREHEAT_TOPIC_INCLUDE "include"
// `name` is the macro's. The answer is the text that it stands for.
#define PREHEAT_TOPIC_MACRO "macro"

typedef uint32_t preheat_reply;
enum {
    PREHEAT_REPLY_UNKNOWN = 0, // Cannot answer. A lookup misses, and a translation is not stored.
    PREHEAT_REPLY_GIVEN = 1,   // The answer is the bytes.
    PREHEAT_REPLY_NONE = 2,    // The answer is that there is no such thing: no such file, no such macro.
    PREHEAT_REPLY_DEFAULT = 3, // From a game only: answer as precompiling does.
};

typedef struct preheat_answer {
    preheat_reply reply;
    preheat_bytes bytes; // With PREHEAT_REPLY_GIVEN. Text, where it can be, so that logs and INIs can hold it.
} preheat_answer;

// Written for people as its topic, name and indices with spaces between: "macro FOG", "texture_type 1 32".
typedef struct preheat_question {
    uint32_t struct_size;
    uint32_t index_count;
    const uint64_t* indices;
    const char* topic; // One word.
    const char* name;  // A translator may leave it null; a game gets "".
    // The answer to use ahead of play, unless the configuration has one. UNKNOWN if there is none.
    preheat_answer fallback;
    // Marks a yes-or-no question as open: the answer besides `fallback` that is worth preparing. Else UNKNOWN.
    preheat_answer alternative;
} preheat_question;

typedef struct preheat_answerer {
    void* context;
    // With PREHEAT_REPLY_GIVEN, writes the bytes to `answer`.
    // [the thread that was given the answerer, during that call]
    preheat_reply (*ask)(void* context, const preheat_question* question, const preheat_sink* answer);
} preheat_answerer;

#endif
