/* Stands in for libFuzzer, and makes the same changes in every run: fuzz-TARGET ROUNDS FILE...
 * Each file is tried as it is, and then ROUNDS times with a few changes. Under FUZZ_CORPUS=FOLDER it is copied there.
 */
#include "fuzz.h"

#include <err.h>
#include <string.h>
#include <unistd.h>

#pragma weak LLVMFuzzerCustomMutator

enum { MAX_BYTES = 1 << 18, MAX_CHANGES = 4, MAX_SPAN = 32 };
enum change { FLIP, PUNCTUATE, OVERWRITE_WORD, REMOVE, REPEAT, CUT, CHANGE_COUNT };

static unsigned seed = 1;

static size_t change(uint8_t *data, size_t size, size_t capacity) {
    static const char marks[] = "\0\n\r\t \"'%(),-.019:;<=>\xff";
    static const uint32_t edges[] = {0,         1, 4, 8, UINT8_MAX, UINT16_MAX, INT32_MAX, 1U << 31, UINT32_MAX - 7,
                                     UINT32_MAX};
    const size_t at = fuzz_below(size, &seed);
    const size_t span = 1 + fuzz_below(HK_MIN(size - at, MAX_SPAN), &seed);
    switch (fuzz_below(CHANGE_COUNT, &seed)) {
    case FLIP:
        data[at] ^= 1 << fuzz_below(8, &seed);
        return size;
    case PUNCTUATE:
        data[at] = marks[fuzz_below(sizeof marks, &seed)];
        return size;
    case OVERWRITE_WORD:
        memcpy(data + at - (at % sizeof *edges), &edges[fuzz_below(HK_COUNT(edges), &seed)], sizeof *edges);
        return size;
    case REMOVE:
        memmove(data + at, data + at + span, size - at - span);
        return size - span;
    case REPEAT:
        if (size + span > capacity)
            return size;
        memmove(data + at + span, data + at, size - at);
        return size + span;
    default:
        return at;
    }
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) {
    for (unsigned left = 1 + fuzz_below(1 + fuzz_below(MAX_CHANGES, &seed), &seed); left && size; left--)
        size = change(data, size, capacity);
    return size;
}

static void try_input(const uint8_t *data, size_t size) {
    uint8_t *copy = fuzz_copy(data, size);
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

static void try_changes(const uint8_t *original, size_t size, unsigned long rounds) {
    alignas(max_align_t) static uint8_t mutant[MAX_BYTES];
    for (; rounds; rounds--) {
        memcpy(mutant, original, size);
        try_input(mutant, LLVMFuzzerCustomMutator ? LLVMFuzzerCustomMutator(mutant, size, sizeof mutant, rand_r(&seed))
                                                  : LLVMFuzzerMutate(mutant, size, sizeof mutant));
    }
}

static void add_to_corpus(const char *corpus, const uint8_t *data, size_t size) {
    char *path;
    FUZZ_REQUIRE(asprintf(&path, "%s/seed-XXXXXX", corpus) >= 0);
    const int file = mkstemp(path);
    if (file < 0 || write(file, data, size) != (ssize_t)size || close(file) != 0)
        err(EXIT_FAILURE, "cannot write in %s", corpus);
    free(path);
}

static size_t load(const char *path, uint8_t data[static MAX_BYTES]) {
    FILE *file = fopen(path, "r");
    if (!file)
        err(EXIT_FAILURE, "cannot open %s", path);
    const size_t size = fread(data, 1, MAX_BYTES, file);
    if (!feof(file))
        errx(EXIT_FAILURE, "%s is not a file of less than %d bytes", path, MAX_BYTES);
    fclose(file);
    return size;
}

int main(int argc, char **argv) {
    static uint8_t original[MAX_BYTES];
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: %s ROUNDS FILE...", argv[0]);
    const char *corpus = getenv("FUZZ_CORPUS");
    for (char **path = argv + 2; *path; path++) {
        const size_t size = load(*path, original);
        if (corpus)
            add_to_corpus(corpus, original, size);
        try_input(original, size);
        try_changes(original, size, strtoul(argv[1], NULL, 10));
    }
    return EXIT_SUCCESS;
}
