/* Reserved ranges of addresses, and the physical memory that applications map into them. */
#pragma once

#include "device/memory/allocations.h"

/* Those of one context. All but init and destroy are thread-safe. */
struct zert_reservations {
    pthread_mutex_t lock;
    struct zert_reservation *all;
    void *runs; /* A tree of the pages of them all, by address. */
};

void zert_reservations_init(struct zert_reservations *set);

/* Frees whatever is still reserved. */
void zert_reservations_destroy(struct zert_reservations *set);

/* Describes the mapping around `pointer` as if it were an allocation. False if there is none. */
bool zert_reservations_find(struct zert_reservations *set, const void *pointer, struct dev_allocation *out);
