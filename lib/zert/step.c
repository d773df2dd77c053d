#include "zert/step.h"

/* Applications write "for ever" as UINT64_MAX - 1 or INT64_MAX too. This is over a century. */
#define ENDLESS_NS (UINT64_C(1) << 62)

/* The system wakes a sleeper up to about this late, so the end of a time-out is spent awake. */
enum { OVERSLEEP_NS = 250000 };

static struct hk_type step_type = {.name = "step", .size = sizeof(struct zert_step)};

struct zert_step *zert_step_create(const struct hk_node_ops *ops) {
    static const struct hk_node_ops nothing = {.retire = zert_step_retire};
    struct zert_step *step = hk_object_create_internal(&step_type, NULL, NULL);
    if (step) {
        hk_node_init(&step->node, ops ? ops : &nothing);
        hk_object_ref(&step->base);
    }
    return step;
}

void zert_step_retire(struct hk_node *node) {
    hk_object_unref(&zert_step_of(node)->base);
}

bool zert_step_wait(struct zert_step *step, uint64_t timeout_ns) {
    if (timeout_ns >= ENDLESS_NS)
        return hk_node_wait(&step->node) != HK_PENDING;
    const uint64_t deadline_ns = hk_now_ns() + timeout_ns;
    if (timeout_ns > OVERSLEEP_NS)
        hk_node_wait_for(&step->node, timeout_ns - OVERSLEEP_NS);
    for (struct hk_spin spin = {}; !zert_step_is_done(step) && hk_now_ns() < deadline_ns;)
        hk_spin(&spin);
    if (timeout_ns <= OVERSLEEP_NS && !zert_step_is_done(step))
        hk_polled_in_vain();
    return zert_step_is_done(step);
}
