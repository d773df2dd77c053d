#include "core/env.h"

#include "core/log.h"
#include "core/pool.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    const char *help;
} debug_flags[] = {
#define X(id, name, help) {name, help},
    HK_DEBUG_FLAGS(X)
#undef X
};

/* One past the real flags. */
enum { DEBUG_HELP = HK_COUNT(debug_flags) };

static bool parse_switch(const char *text, bool *value) {
    if (strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        return false;
    *value = text[0] == '1';
    return true;
}

/* Returns the text after the number, or NULL if there is no number that fits. */
static const char *parse_number(const char *text, uint64_t *value) {
    if (!isdigit((unsigned char)text[0]))
        return NULL;
    char *rest;
    errno = 0;
    *value = strtoull(text, &rest, 10);
    return errno ? NULL : rest;
}

static bool parse_threads(const char *text, struct hk_env *env) {
    uint64_t count;
    const char *rest = parse_number(text, &count);
    if (!rest || *rest || count < 1 || count > HK_MAX_WORKERS)
        return false;
    env->threads = (unsigned)count;
    return true;
}

static bool parse_pin(const char *text, struct hk_env *env) {
    return parse_switch(text, &env->pin);
}

static bool parse_cpu(const char *text, struct hk_env *env) {
    static const char *const levels[] = {[HK_CPU_SSE2] = "sse2", [HK_CPU_AVX2] = "avx2", [HK_CPU_AVX512] = "avx512"};
    for (size_t level = 0; level < HK_COUNT(levels); level++) {
        if (strcmp(text, levels[level]) == 0) {
            env->cpu = (enum hk_cpu_cap)level;
            return true;
        }
    }
    return false;
}

static bool parse_cache(const char *text, struct hk_env *env) {
    return parse_switch(text, &env->cache);
}

static bool parse_cache_size(const char *text, struct hk_env *env) {
    static const char units[] = "KMG";
    uint64_t size;
    const char *rest = parse_number(text, &size);
    if (!rest)
        return false;
    if (*rest) {
        const char *unit = strchr(units, toupper((unsigned char)*rest));
        if (!unit || rest[1] || ckd_mul(&size, size, UINT64_C(1024) << (10 * (unit - units))))
            return false;
    }
    env->cache_size = size;
    return true;
}

static bool parse_as_gpu(const char *text, struct hk_env *env) {
    return parse_switch(text, &env->as_gpu);
}

static bool parse_text(const char *text, char *value, size_t capacity) {
    const size_t size = strlen(text) + 1;
    if (size > capacity)
        return false;
    memcpy(value, text, size);
    return true;
}

static bool parse_build_options(const char *text, struct hk_env *env) {
    return parse_text(text, env->build_options, sizeof env->build_options);
}

static bool parse_trace(const char *text, struct hk_env *env) {
    return parse_text(text, env->trace, sizeof env->trace);
}

static unsigned debug_bit(const char *word, size_t length) {
    for (unsigned flag = 0; flag <= DEBUG_HELP; flag++) {
        const char *name = flag == DEBUG_HELP ? "help" : debug_flags[flag].name;
        if (strlen(name) == length && memcmp(word, name, length) == 0)
            return 1U << flag;
    }
    return 0;
}

static bool parse_debug(const char *text, struct hk_env *env) {
    unsigned flags = 0;
    while (*(text += strspn(text, ", "))) {
        const size_t length = strcspn(text, ", ");
        const unsigned bit = debug_bit(text, length);
        if (!bit)
            return false;
        flags |= bit;
        text += length;
    }
    env->debug = flags;
    return true;
}

static const struct variable {
    const char *name;
    bool (*parse)(const char *text, struct hk_env *env); /* Changes nothing if it fails. */
    const char *values;
    const char *help;
} variables[] = {
    {"HK_THREADS", parse_threads, "1 to 1024", "worker threads (default: the CPUs that the process may use)"},
    {"HK_PIN", parse_pin, "0 or 1", "pin workers to CPUs (default: 1)"},
    {"HK_CPU", parse_cpu, "sse2, avx2 or avx512", "use no CPU features above this level (default: no cap)"},
    {"HK_CACHE", parse_cache, "0 or 1", "keep compiled kernels on disk (default: 1)"},
    {"HK_CACHE_SIZE", parse_cache_size, "a number of bytes, K, M or G", "the bound on that cache (default: 1G)"},
    {"HK_BUILD_OPTIONS", parse_build_options, "up to 1023 characters",
     "options to add to every build, such as -hk-hot"},
    {"HK_AS_GPU", parse_as_gpu, "0 or 1", "present the device as a GPU (default: 0)"},
    {"HK_TRACE", parse_trace, "a file name", "write a trace of queues, builds and workers, for Perfetto"},
    {"HK_DEBUG", parse_debug, "flags that HK_DEBUG=help lists", "diagnostics on stderr, separated by commas:"},
};

static void print_help(void) {
    hk_log("environment variables:");
    for (size_t i = 0; i < HK_COUNT(variables); i++)
        fprintf(stderr, "  %-16s %s\n  %-16s %s\n", variables[i].name, variables[i].values, "", variables[i].help);
    for (size_t i = 0; i < HK_COUNT(debug_flags); i++)
        fprintf(stderr, "    %-12s %s\n", debug_flags[i].name, debug_flags[i].help);
}

/* Fills in place, since the caller's stack may be small. */
static void read_variables(struct hk_env *env, bool speak) {
    memset(env, 0, sizeof *env);
    env->cache_size = UINT64_C(1) << 30;
    env->cpu = HK_CPU_AVX512;
    env->pin = env->cache = true;
    for (size_t i = 0; i < HK_COUNT(variables); i++) {
        const struct variable *variable = &variables[i];
        const char *text = secure_getenv(variable->name);
        if (text && *text && !variable->parse(text, env) && speak)
            hk_log("ignoring %s=%s: expected %s", variable->name, text, variable->values);
    }
    if (speak && ((env->debug >> DEBUG_HELP) & 1U))
        print_help();
}

struct hk_env hk_env_read(void) {
    struct hk_env env;
    read_variables(&env, false);
    return env;
}

static struct hk_env process_env;
static pthread_once_t process_env_once = PTHREAD_ONCE_INIT;
static atomic_bool silent;

static void read_process_env(void) {
    read_variables(&process_env, !silent);
}

void hk_env_silence(void) {
    silent = true;
}

const struct hk_env *hk_env(void) {
    pthread_once(&process_env_once, read_process_env);
    return &process_env;
}

const char *hk_debug_name(enum hk_debug_flag flag) {
    return debug_flags[flag].name;
}
