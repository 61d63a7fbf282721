// A scheduler in plain C99: the start waits only for the area that the player is in, and the rest follows by distance.
#include <preheat/scheduler.h>

#include <stdlib.h>
#include <string.h>

typedef struct nearby {
    uint32_t workers_in_play;
} nearby;

static const preheat_setting workers_setting = {
    .struct_size = sizeof(preheat_setting),
    .type = PREHEAT_SETTING_INT,
    .key = "workers",
    .label = "Workers during play",
    .help = "How many shaders may be compiled at once behind play.",
    .number_fallback = 1,
    .min = 0,
    .max = 16,
    .applies_at_once = 1,
};

static preheat_status create(const preheat_settings* settings, const preheat_sink* error, void** self) {
    nearby* scheduler = malloc(sizeof *scheduler);
    if (scheduler == NULL) {
        const char* message = "out of memory";
        error->write(error->context, (preheat_bytes){message, strlen(message)});
        return PREHEAT_FAILED;
    }
    scheduler->workers_in_play = (uint32_t)settings->number(settings->context, workers_setting.key);
    *self = scheduler;
    return PREHEAT_OK;
}

static void destroy(void* self) {
    free(self);
}

static void place(const void* self, const preheat_work_item* item, preheat_placement* placement) {
    (void)self;
    // Any other kind can wait, also one that a later version adds.
    const int is_needed_to_draw = item->kind == PREHEAT_WORK_TRANSLATION || item->kind == PREHEAT_WORK_STAGE ||
                                  item->kind == PREHEAT_WORK_PIPELINE;
    placement->before_play = is_needed_to_draw && item->area == PREHEAT_AREA_CURRENT;
    placement->rank = item->area == PREHEAT_AREA_CURRENT ? 0 : item->area == PREHEAT_AREA_NEIGHBOUR ? 1 : 2;
}

static uint32_t workers(const void* self, const preheat_machine* machine) {
    return machine->playing ? ((const nearby*)self)->workers_in_play : machine->cores;
}

static const preheat_scheduler table = {
    .struct_size = sizeof(preheat_scheduler),
    .default_draw_policy = "wait_briefly",
    .place = place,
    .workers = workers,
};
static const preheat_setting* const declared[] = {&workers_setting};
static const preheat_plugin plugin = {
    .struct_size = sizeof(preheat_plugin),
    .kind = PREHEAT_KIND_SCHEDULER,
    .name = "nearby",
    .version = "1.0.0",
    .settings = declared,
    .setting_count = 1,
    .table = &table,
    .create = create,
    .destroy = destroy,
};
static const preheat_plugin* const plugins[] = {&plugin};
static const preheat_library library = {sizeof(preheat_library), PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 1, plugins};

const preheat_library* PREHEAT_ENTRY(void) {
    return &library;
}
