#include "device/relocation.h"

#include <elf.h>
#include <string.h>

/* A stub is the target's address, which serves as its GOT entry, and then a jump through it. */
static const unsigned char jump_through_entry[] = {0xff, 0x25, 0xf2, 0xff, 0xff, 0xff}; /* jmp *-14(%rip) */

bool dev_machine_is_host(uint16_t elf_machine) {
    return elf_machine == EM_X86_64;
}

static bool write_bytes(const struct dev_relocation *relocation, const void *bytes, size_t size) {
    if (relocation->room < size)
        return false;
    memcpy(relocation->place, bytes, size);
    return true;
}

static bool write_relative(const struct dev_relocation *relocation, uintptr_t target) {
    int64_t distance = (int64_t)(target + (uintptr_t)relocation->addend - (uintptr_t)relocation->place);
    int32_t narrow = (int32_t)distance;
    return narrow == distance && write_bytes(relocation, &narrow, sizeof narrow);
}

static uintptr_t fill_stub(const struct dev_relocation *relocation) {
    memcpy(relocation->stub, &relocation->target, sizeof relocation->target);
    memcpy(relocation->stub + sizeof relocation->target, jump_through_entry, sizeof jump_through_entry);
    return (uintptr_t)relocation->stub;
}

bool dev_relocation_apply(const struct dev_relocation *relocation) {
    uint64_t address = relocation->target + (uintptr_t)relocation->addend;
    switch (relocation->type) {
    case R_X86_64_NONE:
        return true;
    case R_X86_64_64:
        return write_bytes(relocation, &address, sizeof address);
    case R_X86_64_PC64:
        address -= (uintptr_t)relocation->place;
        return write_bytes(relocation, &address, sizeof address);
    case R_X86_64_PC32:
        return write_relative(relocation, relocation->target);
    case R_X86_64_PLT32:
        return write_relative(relocation, relocation->target) ||
               write_relative(relocation, fill_stub(relocation) + sizeof relocation->target);
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return write_relative(relocation, fill_stub(relocation));
    default:
        return false;
    }
}
