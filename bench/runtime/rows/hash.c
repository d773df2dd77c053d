#include "row.h"

#include <string.h>

enum { COUNT = 500009, BLOCKS = 32768, RECORD_BYTES = 64, ALL_RECORD_BYTES = BLOCKS * RECORD_BYTES };

static uint32_t rotated(uint32_t value, int left) {
    return value << left | value >> (32 - left);
}

static void mix_64(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        uint64_t hash = arg[1].u64[i];
        hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccd;
        hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53;
        arg[0].u64[i] = hash ^ hash >> 33;
    }
}

static void sha1(const union value *arg) {
    static const uint32_t initial[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    static const uint32_t constants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    for (int block = 0; block < BLOCKS; block++) {
        uint32_t words[80];
        uint32_t s[5];
        memcpy(words, arg[1].u32 + (16 * block), 16 * sizeof words[0]);
        memcpy(s, initial, sizeof s);
        for (int t = 0; t < 80; t++) {
            if (t >= 16)
                words[t] = rotated(words[t - 3] ^ words[t - 8] ^ words[t - 14] ^ words[t - 16], 1);
            uint32_t parity = s[1] ^ s[2] ^ s[3];
            uint32_t mixes[4] = {(s[1] & s[2]) | (~s[1] & s[3]), parity, (s[1] & s[2]) | (s[3] & (s[1] | s[2])),
                                 parity};
            uint32_t next[5] = {rotated(s[0], 5) + mixes[t / 20] + s[4] + constants[t / 20] + words[t], s[0],
                                rotated(s[1], 30), s[2], s[3]};
            memcpy(s, next, sizeof s);
        }
        for (int i = 0; i < 5; i++)
            arg[0].u32[(5 * block) + i] = initial[i] + s[i];
    }
}

static uint32_t crc_of_low_byte(uint32_t crc) {
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
}

static void fill_crc_table(const union value *arg) {
    for (int i = 0; i < 256; i++)
        arg[2].u32[i] = crc_of_low_byte(i);
}

static void crc32(const union value *arg) {
    for (int record = 0; record < BLOCKS; record++) {
        uint32_t crc = UINT32_MAX;
        for (int i = 0; i < RECORD_BYTES; i++)
            crc = crc_of_low_byte(crc ^ arg[1].u8[(record * RECORD_BYTES) + i]);
        arg[0].u32[record] = ~crc;
    }
}

static void philox(const union value *arg) {
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t low = i;
        uint32_t high = 0;
        for (uint32_t round = 0; round < 10; round++) {
            uint64_t product = (uint64_t)low * 0xd256d193;
            low = (uint32_t)(product >> 32) ^ high ^ (arg[1].i + round * 0x9e3779b9);
            high = (uint32_t)product;
        }
        arg[0].u32[2 * i] = low;
        arg[0].u32[(2 * i) + 1] = high;
    }
}

static const struct row rows[] = {
    {"mix_64", .global = {COUNT}, .args = {OUT(U64, COUNT), IN(U64, COUNT, 0, 1e19)}, .reference = mix_64},
    {"sha1", .global = {BLOCKS}, .local = {64}, .reference = sha1,
     .args = {OUT(U32, 5 * BLOCKS), IN(U32, 16 * BLOCKS, 0, 0x1p32)}},
    {"crc32", .global = {BLOCKS}, .local = {128}, .shape_input = fill_crc_table, .reference = crc32,
     .args = {OUT(U32, BLOCKS), IN(U8, ALL_RECORD_BYTES, 0, 256), IN(U32, 256, 0, 0), INT(RECORD_BYTES)}},
    {"philox", .global = {COUNT}, .local = {256}, .args = {OUT(U32, 2 * COUNT), INT(12345), INT(COUNT)},
     .reference = philox},
};
DEFINE_CLASS(hash, KERNEL_CLASS);
