// How a plugin declares its settings and reads their values. They live in the INI section [KIND.NAME]. Validation,
// `preheat config list` and the reference all come from the declaration, so a plugin never sees a value outside it.
//
// Reach only places that the host gives or a setting names. Give a setting that names a server or a folder no default.
#ifndef PREHEAT_SETTINGS_H
#define PREHEAT_SETTINGS_H

#include <preheat/base.h>

typedef uint32_t preheat_setting_type;
enum {
    PREHEAT_SETTING_BOOL = 1,
    PREHEAT_SETTING_INT = 2,
    PREHEAT_SETTING_TEXT = 3,
    PREHEAT_SETTING_CHOICE = 4,
};

typedef struct preheat_setting {
    uint32_t struct_size;
    preheat_setting_type type;
    const char* key;           // Lower-case letters, digits and '_'.
    const char* label;         // A few words, for a menu.
    const char* help;          // A sentence or two.
    int64_t number_fallback;   // BOOL (0 or 1) and INT.
    int64_t min;               // INT.
    int64_t max;               // INT.
    const char* text_fallback; // TEXT and CHOICE; null is "".
    const char* choices;       // CHOICE: lower-case words with '|' between them.
    uint32_t applies_at_once;  // 1 if a change needs no restart of the game.
} preheat_setting;

// The values of the settings that a plugin declared. Any other key gives 0 or "".
typedef struct preheat_settings {
    uint32_t struct_size;
    const void* context;
    // BOOL and INT. [the thread that was given this struct]
    int64_t (*number)(const void* context, const char* key);
    // TEXT and CHOICE. The result lasts as long as this struct. [the thread that was given this struct]
    const char* (*text)(const void* context, const char* key);
} preheat_settings;

#endif
