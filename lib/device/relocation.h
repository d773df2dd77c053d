/* All that the loader needs to know of the instruction set. One file implements it for each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Room for one symbol's stub, through which code reaches an address that is out of its range. */
enum { DEV_STUB_BYTES = 16 };

struct dev_relocation {
    uint32_t type;
    int64_t addend;
    uintptr_t target;
    unsigned char *place;
    size_t room;         /* From `place` to the end of its section. */
    unsigned char *stub; /* The target's. */
};

bool dev_machine_is_host(uint16_t elf_machine);

/* False for an unknown type, or a result that does not fit. */
bool dev_relocation_apply(const struct dev_relocation *relocation);
