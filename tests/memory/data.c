#include "data.h"

#include <stdlib.h>

size_t random_below(size_t limit) {
    static unsigned short state[3] = {1, 2, 3};
    return (size_t)nrand48(state) % limit;
}

unsigned char *random_bytes(size_t size) {
    /* Large blocks repeat with a prime period, which no pitch or pattern shares. */
    enum { PERIOD = 65521 };
    unsigned char *bytes = malloc(size);
    if (!bytes)
        abort();
    for (size_t i = 0; i < size; i++)
        bytes[i] = i < PERIOD ? random_below(256) : bytes[i - PERIOD];
    return bytes;
}
