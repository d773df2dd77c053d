/* How a thread waits: it spins for a moment, then sleeps on a futex. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define HK_FOREVER UINT64_MAX

struct hk_spin { /* Start at zero. */
    uint64_t start_ns;
    unsigned rounds;
};

/* Pauses once. Returns false when the thread has spun for long enough. */
bool hk_spin(struct hk_spin *spin);

/* For a call that tells the application "not yet". A thread that polls never sleeps, and would keep the worker that it
 * waits for off their CPU for a whole time slice, so now and then this yields. */
void hk_polled_in_vain(void);

/* Sleeps while the word holds `expected`, at most until hk_now_ns() reaches the deadline. May return early. */
void hk_park(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns);

/* Wakes all who sleep on the word. Harmless if its memory has been freed. */
void hk_unpark(_Atomic uint32_t *word);
