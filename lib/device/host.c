#include "device/host.h"

#include "core/cgroup.h"
#include "core/util.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LAST_CACHE_INDEX = 3, USUAL_CACHE_BYTES = 16 << 20 };

static struct dev_cpu cpu = {.name = "CPU", .vendor = "unknown"};
static uint64_t memory_bytes;
static uint64_t cache_bytes;

/* The start of a file; "" if it cannot be read. */
static void read_head(const char *path, char *text, size_t capacity) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[HK_MAX(size, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* 0 if the file is missing. */
static uint64_t read_number(const char *path) {
    char text[32];
    read_head(path, text, sizeof text);
    return strtoull(text, NULL, 10);
}

/* Copies VALUE from the line "KEY : VALUE", if there is one. */
static void copy_field(const char *text, const char *key, char *value, size_t capacity) {
    const char *line = strstr(text, key);
    const char *start = line ? strstr(line, ": ") : NULL;
    if (!start)
        return;
    start += 2;
    size_t length = strcspn(start, "\n");
    while (length && start[length - 1] == ' ')
        length--;
    (void)snprintf(value, capacity, "%.*s", (int)length, start);
}

static uint32_t pci_id(const char *vendor) {
    if (strcmp(vendor, "GenuineIntel") == 0)
        return 0x8086;
    return strcmp(vendor, "AuthenticAMD") == 0 ? 0x1022 : 0;
}

static void read_cpu(void) {
    char text[1024];
    char current_megahertz[16] = "";
    read_head("/proc/cpuinfo", text, sizeof text);
    copy_field(text, "model name", cpu.name, sizeof cpu.name);
    copy_field(text, "vendor_id", cpu.vendor, sizeof cpu.vendor);
    copy_field(text, "cpu MHz", current_megahertz, sizeof current_megahertz);
    cpu.vendor_id = pci_id(cpu.vendor);
    cpu.megahertz = read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") / 1000;
    if (!cpu.megahertz)
        cpu.megahertz = strtoul(current_megahertz, NULL, 10);
}

/* On AMD's chips sysconf() adds up the whole package's caches, of which a core can use only one. */
static void read_cache(void) {
    for (int index = LAST_CACHE_INDEX; index >= 0 && !cache_bytes; index--) {
        char path[64];
        (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
        cache_bytes = read_number(path) * 1024;
    }
    if (!cache_bytes) {
        const long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
        cache_bytes = bytes > 0 ? (uint64_t)bytes : USUAL_CACHE_BYTES;
    }
}

static void read_memory(void) {
    const uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const uint64_t limit = hk_cgroup_memory_bytes(HK_OWN_CGROUP);
    memory_bytes = HK_MIN(physical, limit);
}

const struct dev_cpu *dev_host_cpu(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cpu);
    return &cpu;
}

uint64_t dev_host_memory(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_memory);
    return memory_bytes;
}

uint64_t dev_host_cache_bytes(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cache);
    return cache_bytes;
}
