/* What a runtime costs once its work is done. The kernel is large enough to start every worker. */
#include "opencl.h"

enum { ITEMS = 1 << 20 };

static void numbered(const union value *arg) {
    for (int i = 0; i < ITEMS; i++)
        arg[0].i32[i] = i;
}

#define AFTER_A_LAUNCH \
    "number", .global = {ITEMS}, .args = {OUT(I32, ITEMS)}, .reference = numbered, .process = NEW_PROCESS_COLD_CACHE

static const struct row rows[] = {
    {"cpu_time", AFTER_A_LAUNCH, .figure = IDLE_CPU_TIME},
    {"wake_ups", AFTER_A_LAUNCH, .figure = IDLE_WAKE_UPS},
};
DEFINE_CLASS(idle, HOST_CLASS);
