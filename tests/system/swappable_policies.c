// A scheduler and a draw policy in one file, built twice. VERSION 1 leaves draws out, and VERSION 2 waits.
#include <preheat/draw_policy.h>
#include <preheat/scheduler.h>

#include <stdlib.h>

static preheat_status create(const preheat_settings* settings, const preheat_sink* error, void** self) {
    if (settings->number(settings->context, "refuse") != 0) {
        error->write(error->context, (preheat_bytes){"as asked", 8});
        return PREHEAT_INVALID;
    }
    uint32_t* version = malloc(sizeof *version);
    *version = VERSION;
    *self = version;
    return PREHEAT_OK;
}

static uint32_t wait_us(const void* self, const preheat_late_draw* draw) {
    (void)draw;
    return *(const uint32_t*)self == 1 ? 0 : PREHEAT_WAIT_UNTIL_READY;
}

static void place(const void* self, const preheat_work_item* item, preheat_placement* placement) {
    placement->rank = (int32_t)(item->stage % *(const uint32_t*)self);
}

static uint32_t workers(const void* self, const preheat_machine* machine) {
    (void)machine;
    return *(const uint32_t*)self;
}

// The first shows which file is loaded.
static const preheat_setting version = {sizeof version, PREHEAT_SETTING_INT, "version", "", "", VERSION, 1, 2, 0, 0, 1};
static const preheat_setting refuse = {sizeof refuse, PREHEAT_SETTING_BOOL, "refuse", "", "", 0, 0, 1, 0, 0, 1};
static const preheat_setting* const settings[] = {&version, &refuse};

static const preheat_draw_policy draw_table = {sizeof draw_table, wait_us};
static const preheat_scheduler scheduler_table = {sizeof scheduler_table, "swappable", place, workers};
static const preheat_plugin draw_policy = {
    sizeof draw_policy, PREHEAT_KIND_DRAW_POLICY, "swappable", "1", settings, 2, &draw_table, create, free, 0};
static const preheat_plugin scheduler = {
    sizeof scheduler, PREHEAT_KIND_SCHEDULER, "swappable", "1", settings, 2, &scheduler_table, create, free, 0};
static const preheat_plugin* const plugins[] = {&draw_policy, &scheduler};
static const preheat_library library = {sizeof library, PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 2, plugins};

const preheat_library* preheat_entry(void) {
    return &library;
}
