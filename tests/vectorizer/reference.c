#include "reference.h"

#include "work_item.h"

#include <dlfcn.h>
#include <err.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 128 * 1024, MAX_COROUTINES = 256 };

typedef void entry_fn(struct work_item *item, void *const *arguments);

struct coroutine {
    struct work_item item; /* First, so that a barrier finds its coroutine. */
    ucontext_t context;
    bool finished;
    alignas(64) char stack[STACK_BYTES];
};

/* makecontext() passes no pointers, so the launch in progress is kept here. */
static struct {
    entry_fn *entry;
    void *arguments[MAX_ARGUMENTS];
    ucontext_t scheduler;
    struct coroutine coroutines[MAX_COROUTINES];
} running;

static void write_entry(const struct kernel_case *test, FILE *out) {
    fprintf(out, "void run_%s(struct work_item *item, void *const *arguments) {\n", test->name);
    fprintf(out, "    current_item = item;\n    %s(", test->name);
    for (int i = 0; i < test->argument_count; i++) {
        fputs(i ? ", " : "", out);
        if (is_passed_by_value(&test->arguments[i]))
            fprintf(out, "*(%s *)", test->arguments[i].type->name);
        fprintf(out, "arguments[%d]", i);
    }
    fputs(");\n}\n", out);
}

static bool compile(FILE *source, const char *library_path) {
    /* Undefined behaviour would be a fault of the generator, so it traps. */
    const char *command[] = {
        REFERENCE_COMPILER,
        "-xc",
        "-O0",
        "-w",
        "-ffp-contract=off",
        "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,array-bounds",
        "-fsanitize-trap=all",
        "-include",
        PRELUDE_PATH,
        "-shared",
        "-fPIC",
        "-o",
        library_path,
        "-",
        "-lm",
        NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(source), STDIN_FILENO);
    pid_t compiler = 0;
    int status = posix_spawn(&compiler, command[0], &actions, NULL, (char **)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0 && waitpid(compiler, &status, 0) == compiler && status == 0;
}

void *reference_compile(const struct kernel_case *tests, int count) {
    char path[] = P_tmpdir "/hetkit-reference-XXXXXX";
    FILE *source = tmpfile();
    if (!source || close(mkstemp(path)) != 0)
        err(EXIT_FAILURE, "cannot create a temporary file");
    for (int i = 0; i < count; i++) {
        fprintf(source, "#line 1 \"%s\"\n%s", tests[i].name, tests[i].source);
        write_entry(&tests[i], source);
    }
    void *library = fseek(source, 0, SEEK_SET) == 0 && compile(source, path) ? dlopen(path, RTLD_NOW) : NULL;
    fclose(source);
    unlink(path);
    if (!library)
        errx(EXIT_FAILURE, "%s made no library of the kernels", REFERENCE_COMPILER);
    return library;
}

static void wait_at_barrier(struct work_item *item) {
    swapcontext(&((struct coroutine *)item)->context, &running.scheduler);
}

static void run_coroutine(int number) {
    running.entry(&running.coroutines[number].item, running.arguments);
    running.coroutines[number].finished = true;
}

static void start_coroutine(int number, const struct work_item *item) {
    struct coroutine *coroutine = &running.coroutines[number];
    coroutine->item = *item;
    coroutine->finished = false;
    getcontext(&coroutine->context);
    coroutine->context.uc_stack = (stack_t){.ss_sp = coroutine->stack, .ss_size = sizeof coroutine->stack};
    coroutine->context.uc_link = &running.scheduler;
    makecontext(&coroutine->context, (void (*)(void))run_coroutine, 1, number);
}

/* Each round takes every unfinished work-item to its next barrier. */
static void finish_coroutines(int count) {
    for (bool resumed = true; resumed;) {
        resumed = false;
        for (int i = 0; i < count; i++) {
            if (!running.coroutines[i].finished) {
                swapcontext(&running.scheduler, &running.coroutines[i].context);
                resumed = true;
            }
        }
    }
}

static void unflatten(size_t ids[3], size_t flat, const size_t sizes[3], bool backwards) {
    if (backwards)
        flat = volume(sizes) - 1 - flat;
    for (int dim = 0; dim < 3; flat /= sizes[dim++])
        ids[dim] = flat % sizes[dim];
}

static void run_group(const struct kernel_case *test, struct work_item *item, const size_t full_size[3],
                      bool backwards) {
    for (int dim = 0; dim < 3; dim++)
        item->local_size[dim] = HK_MIN(full_size[dim], item->global_size[dim] - (item->group_id[dim] * full_size[dim]));
    int count = (int)volume(item->local_size);
    for (int i = 0; i < count; i++) {
        unflatten(item->local_id, i, item->local_size, backwards);
        for (int dim = 0; dim < 3; dim++)
            item->global_id[dim] =
                item->global_offset[dim] + (item->group_id[dim] * full_size[dim]) + item->local_id[dim];
        if (test->has_barriers)
            start_coroutine(i, item);
        else
            running.entry(item, running.arguments);
    }
    if (test->has_barriers)
        finish_coroutines(count);
}

static void run_launch(const struct kernel_case *test, const struct memory *memory, bool backwards) {
    for (int i = 0; i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        if (argument->kind == ARGUMENT_WORD)
            running.arguments[i] = (void *)&argument->value;
        else
            running.arguments[i] = memory_of(memory, i);
    }
    struct work_item item = {.wait_at_barrier = wait_at_barrier};
    size_t full_size[3];
    for (int dim = 0; dim < 3; dim++) {
        full_size[dim] = HK_MAX(test->launch.local[dim], 1);
        item.global_size[dim] = HK_MAX(test->launch.global[dim], 1);
        item.global_offset[dim] = test->launch.offset[dim];
        item.num_groups[dim] = hk_div_up(item.global_size[dim], full_size[dim]);
    }
    for (size_t group = 0; group < volume(item.num_groups); group++) {
        unflatten(item.group_id, group, item.num_groups, backwards);
        run_group(test, &item, full_size, backwards);
    }
}

bool reference_run(void *library, const struct kernel_case *test, struct memory *expected) {
    char symbol[128];
    snprintf(symbol, sizeof symbol, "run_%s", test->name);
    running.entry = (entry_fn *)dlsym(library, symbol);
    if (!running.entry)
        errx(EXIT_FAILURE, "%s", dlerror());
    struct memory backwards;
    memory_create(expected, test, GUARD_AFTER);
    memory_create(&backwards, test, GUARD_BEFORE);
    run_launch(test, expected, false);
    run_launch(test, &backwards, true);
    bool same = memory_matches(&backwards, expected);
    memory_destroy(&backwards);
    return same;
}
