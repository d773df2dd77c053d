#include "zert/step.h"

/* Applications write "for ever" as UINT64_MAX - 1 or INT64_MAX too. This is over a century. */
#define ENDLESS_NS (UINT64_C(1) << 62)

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
    struct hk_node *node = &step->node;
    return (timeout_ns >= ENDLESS_NS ? hk_node_wait(node) : hk_node_wait_for(node, timeout_ns)) != HK_PENDING;
}
