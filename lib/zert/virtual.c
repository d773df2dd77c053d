/* Physical memory is a shared anonymous mapping, which mremap() can duplicate at any address. Unlike a memory file it
 * needs no descriptor, of which a process has few. The system keeps its pages for as long as any mapping has them. */
#include "zert/virtual.h"

#include "device/capacity.h"
#include "zert/context.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utlist.h>

enum { ON_DEVICE = 1 << 0, ON_HOST = 1 << 1, UNRESERVED_FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* Pages that are alike. The runs of a reservation cover it, in order. */
struct run {
    char *start;
    char *end;
    ze_memory_access_attribute_t access;
    struct dev_allocation mapping; /* Zero if they are not mapped. */
    struct zert_reservation *reservation;
    struct run *prev;
    struct run *next;
};

struct zert_reservation {
    char *start;
    char *end;
    struct run *runs;
    struct zert_reservation *prev;
    struct zert_reservation *next;
};

struct zert_physical {
    struct hk_object base;
    char *pages;
    size_t size;
    uint64_t id;
    bool on_host;
};

static void destroy_physical(struct hk_object *object) {
    const struct zert_physical *physical = (struct zert_physical *)object;
    if (physical->pages)
        munmap(physical->pages, physical->size);
}

static struct hk_type zert_physical_type = {
    .name = "physical memory", .size = sizeof(struct zert_physical), .destroy = destroy_physical};

static ze_result_t check_pages(const void *start, size_t size) {
    const size_t page = getpagesize();
    if (!size || size % page)
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "size (%zu) is not a positive multiple of %zu", size, page);
    if ((uintptr_t)start % page)
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "%p is not a multiple of %zu", start, page);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_VirtualMemQueryPageSize(ze_context_handle_t handle, ze_device_handle_t device,
                                         [[maybe_unused]] size_t size, size_t *page_size) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_check_device(device));
    return ZERT_ANSWER(page_size, getpagesize());
}

ze_result_t zert_PhysicalMemCreate(ze_context_handle_t handle, ze_device_handle_t device, ze_physical_mem_desc_t *desc,
                                   ze_physical_mem_handle_t *out) {
    static _Atomic uint64_t last_id;
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->flags, ON_DEVICE | ON_HOST);
    ZERT_REQUIRE_NO_EXTENSION(desc->pNext);
    if (device || !(desc->flags & ON_HOST))
        ZERT_TRY(zert_check_device(device));
    ZERT_TRY(check_pages(NULL, desc->size));
    if (desc->size > dev_host_memory())
        return zert_fail(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "size (%zu) is more than all memory", desc->size);
    struct zert_physical *physical = hk_object_create(&zert_physical_type, &context->base, HK_CALLER());
    if (!physical)
        return zert_no_memory();
    char *pages = mmap(NULL, desc->size, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        hk_object_release(&physical->base);
        return zert_no_memory();
    }
    physical->pages = pages;
    physical->size = desc->size;
    physical->id = ++last_id;
    physical->on_host = desc->flags & ON_HOST;
    return ZERT_ANSWER(out, (ze_physical_mem_handle_t)physical);
}

ze_result_t zert_PhysicalMemDestroy(ze_context_handle_t handle, ze_physical_mem_handle_t physical) {
    ZERT_OBJECT(context, handle);
    return zert_destroy(&zert_physical_type, physical);
}

ze_result_t zert_PhysicalMemGetProperties(ze_context_handle_t handle, ze_physical_mem_handle_t physical_handle,
                                          struct hk_ze_physical_properties *properties) {
    ZERT_OBJECT(context, handle);
    ZERT_OBJECT(physical, physical_handle);
    ZERT_REQUIRE(properties);
    ZERT_REQUIRE_NO_EXTENSION(properties->pNext);
    ZERT_DESCRIBE(properties, .id = physical->id, .size = physical->size);
    return ZE_RESULT_SUCCESS;
}

/* A key is equal to the run that its start lies in. */
static int compare_runs(const void *key, const void *member) {
    const char *address = ((const struct run *)key)->start;
    const struct run *run = member;
    return (address >= run->end) - (address < run->start);
}

static void free_reservation(struct zert_reservations *set, struct zert_reservation *reservation) {
    DL_DELETE(set->all, reservation);
    munmap(reservation->start, reservation->end - reservation->start);
    for (struct run *run = reservation->runs, *next; run; run = next) {
        next = run->next;
        tdelete(run, &set->runs, compare_runs);
        free(run);
    }
    free(reservation);
}

void zert_reservations_init(struct zert_reservations *set) {
    *set = (struct zert_reservations){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void zert_reservations_destroy(struct zert_reservations *set) {
    while (set->all)
        free_reservation(set, set->all);
}

/* Needs the lock. NULL outside every reservation. */
static struct run *run_at(const struct zert_reservations *set, const void *address) {
    const struct run key = {.start = (char *)address};
    struct run *const *node = (struct run *const *)tfind(&key, &set->runs, compare_runs);
    return node ? *node : NULL;
}

bool zert_reservations_find(struct zert_reservations *set, const void *pointer, struct dev_allocation *out) {
    pthread_mutex_lock(&set->lock);
    const struct run *run = run_at(set, pointer);
    *out = run ? run->mapping : (struct dev_allocation){};
    pthread_mutex_unlock(&set->lock);
    return out->base;
}

/* Frees it if there is no memory. */
static bool add_reservation(struct zert_reservations *set, struct zert_reservation *reservation) {
    pthread_mutex_lock(&set->lock);
    DL_PREPEND(set->all, reservation);
    const bool added = tsearch(reservation->runs, &set->runs, compare_runs);
    if (!added)
        free_reservation(set, reservation);
    pthread_mutex_unlock(&set->lock);
    return added;
}

ze_result_t zert_VirtualMemReserve(ze_context_handle_t handle, const void *wanted, size_t size, void **out) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(out);
    ZERT_TRY(check_pages(NULL, size));
    struct zert_reservation *reservation = calloc(1, sizeof *reservation);
    struct run *run = calloc(1, sizeof *run);
    char *start = reservation && run ? mmap((void *)wanted, size, PROT_NONE, UNRESERVED_FLAGS, -1, 0) : MAP_FAILED;
    if (start == MAP_FAILED) {
        free(reservation);
        free(run);
        return zert_no_memory();
    }
    reservation->start = run->start = start;
    reservation->end = run->end = start + size;
    run->reservation = reservation;
    DL_APPEND(reservation->runs, run);
    return add_reservation(&context->reservations, reservation) ? ZERT_ANSWER(out, start) : zert_no_memory();
}

/* What a call does to some pages of one reservation, under the lock. */
struct change {
    struct zert_reservations *set;
    struct zert_reservation *reservation;
    char *start;
    size_t size;
    ze_memory_access_attribute_t access;
    const struct zert_physical *physical;
    size_t offset;
};

static ze_result_t apply(ze_context_handle_t handle, ze_result_t (*action)(struct change *), struct change *change) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(change->start);
    ZERT_REQUIRE_AT_MOST(change->access, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
    ZERT_TRY(check_pages(change->start, change->size));
    change->set = &context->reservations;
    pthread_mutex_lock(&change->set->lock);
    const struct run *run = run_at(change->set, change->start);
    change->reservation = run ? run->reservation : NULL;
    const bool fits = change->reservation && change->size <= (size_t)(change->reservation->end - change->start);
    const ze_result_t result =
        fits ? action(change)
             : zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "%zu bytes at %p are not in one reservation", change->size,
                         (void *)change->start);
    pthread_mutex_unlock(&change->set->lock);
    return result;
}

static bool cut_at(struct zert_reservations *set, char *address) {
    struct run *run = run_at(set, address);
    if (!run || address == run->start)
        return true;
    struct run *rest = malloc(sizeof *rest);
    if (!rest)
        return false;
    *rest = *run;
    run->end = rest->start = address;
    if (!tsearch(rest, &set->runs, compare_runs)) {
        run->end = rest->end;
        free(rest);
        return false;
    }
    DL_APPEND_ELEM(run->reservation->runs, run, rest);
    return true;
}

/* Makes the changed pages a whole number of runs, and returns the first. NULL if there is no memory. */
static struct run *isolate(const struct change *change) {
    const bool cut = cut_at(change->set, change->start) && cut_at(change->set, change->start + change->size);
    return cut ? run_at(change->set, change->start) : NULL;
}

static bool is_changed(const struct change *change, const struct run *run) {
    return run && run->start < change->start + change->size;
}

static ze_result_t protect(struct change *change) {
    static const int protections[] = {
        [ZE_MEMORY_ACCESS_ATTRIBUTE_NONE] = PROT_NONE,
        [ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE] = PROT_READ | PROT_WRITE,
        [ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY] = PROT_READ,
    };
    struct run *run = isolate(change);
    if (!run)
        return zert_no_memory();
    for (; is_changed(change, run); run = run->next) {
        if (run->mapping.base && mprotect(run->start, run->end - run->start, protections[change->access]) != 0)
            return zert_no_memory();
        run->access = change->access;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t map(struct change *change) {
    const struct zert_physical *physical = change->physical;
    struct run *first = isolate(change);
    if (!first)
        return zert_no_memory();
    for (const struct run *run = first; is_changed(change, run); run = run->next)
        if (run->mapping.base)
            return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "%p is mapped already", (void *)run->start);
    if (mremap(physical->pages + change->offset, 0, change->size, MREMAP_MAYMOVE | MREMAP_FIXED, change->start) ==
        MAP_FAILED)
        return zert_no_memory();
    for (struct run *run = first; is_changed(change, run); run = run->next)
        run->mapping = (struct dev_allocation){.base = change->start,
                                               .size = change->size,
                                               .kind = physical->on_host ? DEV_ALLOCATION_HOST : DEV_ALLOCATION_DEVICE,
                                               .flags = (uintptr_t)change->start,
                                               .device = physical->on_host ? NULL : zert_device()};
    return protect(change);
}

static ze_result_t unmap(struct change *change) {
    struct run *run = isolate(change);
    if (!run || mmap(change->start, change->size, PROT_NONE, UNRESERVED_FLAGS | MAP_FIXED, -1, 0) == MAP_FAILED)
        return zert_no_memory();
    for (; is_changed(change, run); run = run->next) {
        run->mapping = (struct dev_allocation){};
        run->access = ZE_MEMORY_ACCESS_ATTRIBUTE_NONE;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t release(struct change *change) {
    if (change->start != change->reservation->start || change->start + change->size != change->reservation->end)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a reservation can only be freed whole");
    free_reservation(change->set, change->reservation);
    return ZE_RESULT_SUCCESS;
}

/* Narrows the change to its first pages that have one access, and gives that. */
static ze_result_t inspect(struct change *change) {
    const struct run *run = run_at(change->set, change->start);
    change->access = run->access;
    while (is_changed(change, run->next) && run->next->access == change->access)
        run = run->next;
    change->size = HK_MIN(change->size, (size_t)(run->end - change->start));
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_VirtualMemMap(ze_context_handle_t context, const void *start, size_t size,
                               ze_physical_mem_handle_t physical_handle, size_t offset,
                               ze_memory_access_attribute_t access) {
    ZERT_OBJECT(physical, physical_handle);
    ZERT_TRY(check_pages((const void *)offset, size));
    if (offset > physical->size || size > physical->size - offset)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "%zu bytes from %zu are outside the physical memory's %zu", size,
                         offset, physical->size);
    struct change change = {
        .start = (char *)start, .size = size, .access = access, .physical = physical, .offset = offset};
    return apply(context, map, &change);
}

ze_result_t zert_VirtualMemUnmap(ze_context_handle_t context, const void *start, size_t size) {
    return apply(context, unmap, &(struct change){.start = (char *)start, .size = size});
}

ze_result_t zert_VirtualMemFree(ze_context_handle_t context, const void *start, size_t size) {
    return apply(context, release, &(struct change){.start = (char *)start, .size = size});
}

ze_result_t zert_VirtualMemSetAccessAttribute(ze_context_handle_t context, const void *start, size_t size,
                                              ze_memory_access_attribute_t access) {
    return apply(context, protect, &(struct change){.start = (char *)start, .size = size, .access = access});
}

ze_result_t zert_VirtualMemGetAccessAttribute(ze_context_handle_t context, const void *start, size_t size,
                                              ze_memory_access_attribute_t *access, size_t *alike_size) {
    ZERT_REQUIRE(access);
    struct change change = {.start = (char *)start, .size = size};
    ZERT_TRY(apply(context, inspect, &change));
    *access = change.access;
    return ZERT_ANSWER(alike_size, change.size);
}
