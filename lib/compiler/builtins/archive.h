/* The library's functions as embedded bitcode, one small module for each. pack.c writes the definitions. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Offsets into kc_archive_bytes rather than pointers, which would each need a relocation when the compiler loads. */
struct kc_archive_member {
    uint32_t key;
    uint32_t bitcode;
    uint32_t bitcode_size;
};

extern const char kc_archive_bytes[];
extern const struct kc_archive_member kc_archive_members[]; /* Sorted by key. */
extern const size_t kc_archive_member_count;
