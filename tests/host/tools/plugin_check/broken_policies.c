// A scheduler and a draw policy. FILE_FAULT is a fault of the file as a whole.
#include "broken.h"

#include <preheat/draw_policy.h>
#include <preheat/scheduler.h>

#ifndef FILE_FAULT
#define FILE_FAULT ""
#endif

#ifdef FAULT_leak
PREHEAT_PLUGIN_EXPORT int leaked_counter;
int leaked_counter;
#endif

static const char* const file_fault = FILE_FAULT;
static uint32_t last_level;
static __thread uint32_t created_here;

static uint32_t count_call(void) {
    static uint32_t calls;
    return __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
}

static int file_has(const char* fault) {
    return strcmp(file_fault, fault) == 0;
}

static void crash_if(int condition) {
    if (condition) {
        abort();
    }
}

__attribute__((constructor)) static void on_load(void) {
    crash_if(file_has("crash_on_load"));
}

__attribute__((destructor)) static void on_unload(void) {
    crash_if(file_has("crash_on_unload"));
}

static preheat_status create(const preheat_settings* values, const preheat_sink* error, void** self) {
    last_level = (uint32_t)values->number(values->context, "level");
    created_here = 1;
    return create_broken(values, error, self);
}

static uint32_t wait_us(const void* self, const preheat_late_draw* draw) {
    const uint32_t level = has(self, "shared_settings") ? last_level : ((const Broken*)self)->level;
    crash_if(has(self, "crash_at_minimum") && level == 0);
    while (has(self, "hang")) {
        sleep_ms(1000);
    }
    if (has(self, "exit")) {
        exit(0);
    }
    if (has(self, "sleep")) {
        sleep_ms(2);
    }
    if (has(self, "exact_size") && draw->struct_size != sizeof *draw) {
        return 0;
    }
    return level + (has(self, "state") ? count_call() : 0) + (has(self, "one_thread") ? created_here : 0);
}

static void place(const void* self, const preheat_work_item* item, preheat_placement* placement) {
    placement->before_play = has(self, "all_before") || item->kind == PREHEAT_WORK_TRANSLATION;
    placement->before_play *= has(self, "not_a_flag") ? 2 : 1;
    if (!has(self, "no_rank")) {
        placement->rank = (int32_t)item->area;
    }
}

static uint32_t workers(const void* self, const preheat_machine* machine) {
    return has(self, "state") ? count_call() : machine->cores;
}

static const void* extension(const char* name) {
    return file_has("any_extension") ? name : NULL;
}

static const preheat_scheduler scheduler = {sizeof scheduler, "wait", place, workers};
static const preheat_draw_policy policy = {sizeof policy, wait_us};
static const preheat_plugin first = {
    sizeof first, PREHEAT_KIND_SCHEDULER, "broken", "1", settings, 2, &scheduler, create, destroy, extension};
static const preheat_plugin second = {
    sizeof second, PREHEAT_KIND_DRAW_POLICY, "broken", "1", settings, 2, &policy, create, destroy, NULL};
static const preheat_plugin* const plugins[] = {&first, &second, &second};
static const preheat_library libraries[] = {
    {sizeof(preheat_library), PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 2, plugins},
    {sizeof(preheat_library), PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 3, plugins}};

const preheat_library* PREHEAT_ENTRY(void) {
    crash_if(file_has("crash_in_entry"));
    return &libraries[file_has("namesakes") || (file_has("two_tables") && count_call() > 1)];
}
