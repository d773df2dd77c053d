/* Gives a program the same random input on every runtime. Many programs seed with the time, and runtimes call srand
 * and rand too, so the executable gets a sequence of its own, with a fixed seed. */
#include "interpose.h"

#include <link.h>
#include <pthread.h>

static struct random_data generator;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool in_executable(void *address) {
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 && !found.dlfo_link_map->l_name[0];
}

/* The sequence is that of rand without srand. */
[[gnu::constructor]] static void restart(void) {
    static int32_t state[32];
    pthread_mutex_lock(&lock);
    initstate_r(1, (char *)state, sizeof state, &generator);
    pthread_mutex_unlock(&lock);
}

INTERPOSED void srand(unsigned seed) {
    if (in_executable(__builtin_return_address(0)))
        restart();
    else
        REAL(srand)(seed);
}

INTERPOSED int rand(void) {
    if (!in_executable(__builtin_return_address(0)))
        return REAL(rand)();
    int32_t value;
    pthread_mutex_lock(&lock);
    random_r(&generator, &value);
    pthread_mutex_unlock(&lock);
    return value;
}
