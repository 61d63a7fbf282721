// The embedding API: the player's settings, with all that a menu needs to show them.
//
// The scheduler and the draw policy are swapped while the game runs: by preheat_set, by an edit of the INI, or by a new
// file of their plugin. If the INI or the plugin is broken, the old one goes on, and the log says why.
#ifndef PREHEAT_MENU_H
#define PREHEAT_MENU_H

#include <preheat/game.h>

typedef struct preheat_menu_item {
    uint32_t struct_size;
    preheat_setting_type type; // Paths and lists are TEXT.
    const char* name;          // "SECTION.KEY"
    const char* label;
    const char* help;
    // "true", "15", "wait". For the draw policy it is the one in use, also if that is the scheduler's choice.
    const char* value;
    const char* const* choices; // CHOICE; ends with a null.
    int64_t min;                // INT.
    int64_t max;                // INT.
    uint32_t chosen;            // 0 if the value is the default.
    uint32_t applies_at_once;
    uint32_t needs_restart; // It has changed since preheat_open, and does not apply at once.
    uint32_t in_use;        // 0 if it belongs to a scheduler or a draw policy that is not the one in use.
} preheat_menu_item;

// Visits the settings of the host and of every plugin. `visit` may call preheat_set. [any thread, concurrent]
PREHEAT_API preheat_status preheat_list_settings(preheat_game* game,
                                                 void (*visit)(void* context, const preheat_menu_item* item),
                                                 void* context);

// Changes one setting: with `save` in the player's INI, as `preheat config set` does, and else for this run. A null
// `value` takes the choice back. On failure nothing has changed. [any thread, concurrent]
PREHEAT_API preheat_status preheat_set(preheat_game* game, const char* name, const char* value, uint32_t save);

#endif
