#include "device/cache.h"

#include "core/folders.h"
#include "core/log.h"
#include "device/bundle.h"
#include "device/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A key's first hex digit names its shard, and each shard keeps to its own part of the bound, so that trimming lists
 * few files. A shard is trimmed about TRIMS_PER_FILL times while its limit's worth of bytes is written to it. */
enum { SHARD_COUNT = 16, TRIMS_PER_FILL = 32, KEY_DIGITS = 32, BLOCK_BYTES = 4096 };

/* The entry's sections and then its key, so that a file under another's name is a miss. */
static const struct dev_bundle_format format = {"HKCACHE", 1, DEV_CACHE_MAX_SECTIONS + 1};

struct shard_file {
    char name[KEY_DIGITS + sizeof ".XXXXXX"];
    uint64_t last_use;
    uint64_t bytes;
};

struct shard_listing {
    struct shard_file *files;
    size_t count;
    size_t capacity;
    uint64_t bytes;
};

static uint64_t shard_limit(void) {
    return hk_env()->cache_size / SHARD_COUNT;
}

static bool entry_path(struct dev_hash key, char path[static PATH_MAX]) {
    return hk_env()->cache &&
           hk_cache_path(path, "%" PRIx64 "/%016" PRIx64 "%016" PRIx64, key.high >> 60, key.high, key.low);
}

static const char *unpack_entry(struct dev_hash key, struct kc_blob file, struct dev_cache_entry *entry) {
    struct kc_blob sections[DEV_CACHE_MAX_SECTIONS + 1];
    const char *fault = dev_bundle_unpack(&format, file, sections);
    if (fault)
        return fault;
    struct kc_blob stored_key = sections[DEV_CACHE_MAX_SECTIONS];
    if (stored_key.size != sizeof key || memcmp(stored_key.data, &key, sizeof key) != 0)
        return "it has another key";
    memcpy(entry->sections, sections, sizeof entry->sections);
    entry->memory = file.data;
    return NULL;
}

bool dev_cache_read(struct dev_hash key, struct dev_cache_entry *entry) {
    char path[PATH_MAX];
    if (!entry_path(key, path))
        return false;
    struct kc_blob file = {0};
    int error = dev_file_read(path, shard_limit(), &file);
    const char *fault = error ? strerrordesc_np(-error) : unpack_entry(key, file, entry);
    if (fault) {
        hk_debug(HK_DEBUG_CACHE, "miss %s: %s", path, fault);
        free(file.data);
        return false;
    }
    hk_debug(HK_DEBUG_CACHE, "hit %s", path);
    return true;
}

static uint64_t nanoseconds(struct timespec time) {
    return ((uint64_t)time.tv_sec * 1000000000) + (uint64_t)time.tv_nsec;
}

/* Lists entries, and the drafts that killed writers left behind. Other files are not ours to remove. */
static void list_shard(DIR *shard, int directory, struct shard_listing *listing) {
    for (const struct dirent *item; (item = readdir(shard));) {
        struct shard_file file;
        struct stat status;
        size_t length = strlen(item->d_name);
        if (strspn(item->d_name, "0123456789abcdef") != KEY_DIGITS || length >= sizeof file.name ||
            fstatat(directory, item->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        if (listing->count == listing->capacity) {
            size_t capacity = (2 * listing->capacity) + 64;
            struct shard_file *files = reallocarray(listing->files, capacity, sizeof *files);
            if (!files)
                return;
            listing->files = files;
            listing->capacity = capacity;
        }
        memcpy(file.name, item->d_name, length + 1);
        file.last_use = HK_MAX(nanoseconds(status.st_atim), nanoseconds(status.st_mtim));
        file.bytes = hk_align_up((uint64_t)status.st_size, BLOCK_BYTES);
        listing->files[listing->count++] = file;
        listing->bytes += file.bytes;
    }
}

static int compare_last_use(const void *left, const void *right) {
    uint64_t left_use = ((const struct shard_file *)left)->last_use;
    uint64_t right_use = ((const struct shard_file *)right)->last_use;
    return (left_use > right_use) - (left_use < right_use);
}

static void trim_shard(const char *path, uint64_t target) {
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return;
    DIR *shard = fdopendir(directory);
    if (!shard) {
        close(directory);
        return;
    }
    struct shard_listing listing = {0};
    list_shard(shard, directory, &listing);
    if (listing.files && listing.bytes > target) {
        qsort(listing.files, listing.count, sizeof *listing.files, compare_last_use);
        for (size_t i = 0; i < listing.count && listing.bytes > target; i++) {
            hk_debug(HK_DEBUG_CACHE, "evict %s/%s", path, listing.files[i].name);
            unlinkat(directory, listing.files[i].name, 0);
            listing.bytes -= listing.files[i].bytes;
        }
    }
    free(listing.files);
    closedir(shard);
}

/* Processes share no counter, so the key casts the lot for who trims. A quarter is left free for those who do not. */
static void make_room(char *path, struct dev_hash key, uint64_t bytes) {
    uint64_t limit = shard_limit();
    if (key.low % hk_div_up(limit, TRIMS_PER_FILL) >= bytes)
        return;
    char *name = strrchr(path, '/');
    *name = '\0';
    trim_shard(path, limit - HK_MAX(bytes, limit / 4));
    *name = '/';
}

static bool fits(size_t size) {
    return hk_align_up(size, BLOCK_BYTES) <= shard_limit();
}

static bool write_file(char *path, struct dev_hash key, struct kc_blob file) {
    make_room(path, key, hk_align_up(file.size, BLOCK_BYTES));
    int error = dev_file_replace(path, file);
    if (error == -ENOENT && hk_make_parents(path, S_IRWXU))
        error = dev_file_replace(path, file);
    hk_debug(HK_DEBUG_CACHE, "%s %s", error ? "cannot write" : "wrote", path);
    return !error;
}

void dev_cache_write(struct dev_hash key, const struct dev_cache_entry *entry) {
    struct kc_blob sections[DEV_CACHE_MAX_SECTIONS + 1] = {[DEV_CACHE_MAX_SECTIONS] = {&key, sizeof key}};
    memcpy(sections, entry->sections, sizeof entry->sections);
    struct kc_blob file = {.size = dev_bundle_size(&format, sections)};
    char path[PATH_MAX];
    if (!entry_path(key, path) || !fits(file.size) || !(file.data = malloc(file.size)))
        return;
    dev_bundle_pack(&format, sections, file.data);
    write_file(path, key, file);
    free(file.data);
}

char *dev_cache_write_text(struct kc_blob text) {
    struct dev_hash key = dev_hash_bytes(text.data, text.size);
    char *path = malloc(PATH_MAX);
    if (path && entry_path(key, path) && fits(text.size) && write_file(path, key, text))
        return path;
    free(path);
    return NULL;
}
