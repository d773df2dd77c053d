/* Identities. Applications match a device of one API with that of another by them. */
#pragma once

#include "core/pool.h"

struct dev_uuid {
    unsigned char bytes[16];
};

struct dev_uuid dev_uuid_named(const char *name);

/* Of the device, or the part of it, that has these workers. */
struct dev_uuid dev_device_uuid(struct hk_workers workers);
