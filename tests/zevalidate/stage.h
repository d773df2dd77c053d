/* What the test programs share: a context with queues and events, and a notation for commands.
 *
 * Events are letters. A script is commands with spaces between them:
 *     ab>    wait for a and b       >c    signal c       ab>c   a barrier with both       >   a bare barrier
 *     ab=c   a copy that waits for a and b and signals c; each side may be empty          !a  reset a
 */
#pragma once

#include "ze/api.h"

#include <dlfcn.h>

enum { QUEUES = 4, BUFFER_SIZE = 256, SHORT_NS = 2000000 };
#define FOREVER UINT64_MAX

/* Ends the program with a status that no verdict has. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) REQUIRE((call) == ZE_RESULT_SUCCESS)
[[noreturn]] void fail(const char *file, int line, const char *condition);

/* A function that Debian's loader lacks. */
#define LATER(function) ((hk_##function##_fn *)dlsym(RTLD_DEFAULT, #function))

extern ze_driver_handle_t driver;
extern ze_device_handle_t device;
extern ze_context_handle_t context;
extern ze_command_queue_handle_t queues[QUEUES];
extern char *source, *target; /* Of the copies. */

void set_up(void);

/* Waits for the queues, and destroys all that set_up, event and record have made. */
void tear_down(void);

ze_event_handle_t event(char name);

/* From now on the letter stands for this event, which tear_down destroys, or if it is NULL for a new one. */
void set_event(char name, ze_event_handle_t handle);

void append(ze_command_list_handle_t list, const char *script);
ze_command_list_handle_t record(const char *script);
void execute(int queue, ze_command_list_handle_t list);
void submit(int queue, const char *script);
void synchronize(int queue);
void host_signal(char name);
void host_reset(char name);
void host_wait(char name);

/* The caller destroys these. */
ze_command_queue_handle_t new_queue(ze_command_queue_mode_t mode);
ze_command_list_handle_t new_list(void);
ze_command_list_handle_t new_immediate_list(ze_command_queue_mode_t mode);
ze_event_pool_handle_t new_pool(uint32_t count, ze_event_pool_flags_t flags, const void *extension);
ze_event_handle_t new_event(ze_event_pool_handle_t pool, uint32_t index);
ze_event_handle_t new_counter_based_event(const void *extension);
ze_fence_handle_t new_fence(ze_command_queue_handle_t queue);
ze_image_handle_t new_image(void);
ze_sampler_handle_t new_sampler(void);
void *new_memory(size_t size);

/* Its kernel takes one pointer, and then perhaps something of that type. */
ze_module_handle_t new_module(void);
ze_module_handle_t new_module_taking(const char *type);
ze_kernel_handle_t new_kernel(ze_module_handle_t module);

/* A program, and the kinds of finding that it has, with spaces between them. */
struct program {
    const char *name;
    const char *verdict;
    void (*run)(void);
};

#define PROGRAM(name, verdict)                                                                \
    static void name(void);                                                                   \
    [[gnu::used, gnu::section("programs")]] static const struct program *const entry_##name = \
        &(const struct program){#name, verdict, name};                                        \
    static void name(void)

#define CORRECT ""

/* Not judged by its findings alone, but used by a test of its own. */
#define SPECIAL "-"

/* What follows the program's name on the command line. */
extern char **arguments;
