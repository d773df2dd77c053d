/* The registry's other half: objects that stand for handles which someone else made, such as a driver's.
 * One map for the process leads from a type and a handle to the object. Any thread may call these. */
#pragma once

#include "core/registry.h"

/* The first member of such an object, which hk_object_create makes like any other. */
struct hk_foreign {
    struct hk_object object;
    const void *handle;
    const struct hk_type *type;
};

/* Enters the object under its `type` and `handle`, with an internal reference. Since addresses are used again, it
 * displaces whatever was there. Returns false if memory runs out. */
[[nodiscard]] bool hk_foreign_insert(struct hk_foreign *foreign);

/* Returns the object with a new internal reference, or NULL. */
void *hk_foreign_find(const struct hk_type *type, const void *handle);

/* Does nothing if the object has been displaced or removed already. */
void hk_foreign_remove(struct hk_foreign *foreign);
