/* The resource tracker: the process's memory around each call that creates, destroys or appends. */
#pragma once

#include <stdint.h>

enum { ZEV_READING_COUNT = 5 }; /* In the order of their columns. */

struct zev_readings {
    uint64_t time_ns;
    bool is_sampled; /* Otherwise the values are not set. */
    int64_t before[ZEV_READING_COUNT];
    int64_t after[ZEV_READING_COUNT];
    uint64_t number;      /* Of the second reading, among those of all threads. */
    int64_t grown_before; /* The total of the leak events when the call began. */
};

struct zev_call;

/* Around the driver's part of a call, and then once the layer has counted the objects. */
void zev_tracker_before(struct zev_call *call);
void zev_tracker_after(struct zev_call *call);
void zev_tracker_record(struct zev_call *call);

/* Writes out what is buffered, and sums up. */
void zev_tracker_finish(void);

/* For fork. */
void zev_tracker_lock(void);
void zev_tracker_unlock(void);
void zev_tracker_after_fork(void);
