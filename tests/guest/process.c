/* What the runtime leaves alone in its host's process, and what it survives there. Each case is a new process. */
#include "core/util.h"
#include "scratch.h"
#include "support.h"

#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

enum { ITEMS = 1 << 16 }; /* Enough to start the pool. */

enum { PATIENCE_SECONDS = 60 }; /* After which a hang fails its own case. */

static pid_t start(void (*scenario)(void)) {
    (void)fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        for (int number = 1; number < NSIG; number++)
            (void)signal(number, SIG_DFL);
        alarm(PATIENCE_SECONDS);
        scenario();
        exit(EXIT_SUCCESS);
    }
    assert_true(child > 0);
    return child;
}

static int status_of(pid_t child) {
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void run_scenario(void **state) {
    assert_int_equal(status_of(start((void (*)(void))*state)), 0);
}

static const struct cl_test *open_runtime(void) {
    static void *cl;
    if (!cl)
        cl_test_setup(&cl);
    return cl;
}

/* Each `number` makes another program. */
static void build_and_check(int number) {
    static cl_int results[ITEMS];
    const struct cl_test *cl = open_runtime();
    char options[32];
    (void)snprintf(options, sizeof options, "-DN=%d", number);
    cl_kernel kernel = cl_test_kernel(
        cl, "kernel void k(global int *p) { int i = get_global_id(0); p[i] = i + N + (int)(cos(i * 0.0f) * 2.5f); }",
        options, "k");
    cl_mem buffer = cl_test_buffer(cl, sizeof results, NULL);
    cl_test_run(cl, kernel, &buffer, 1, ITEMS, 0);
    cl_test_read(cl, buffer, sizeof results, results);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(results[i], i + number + 2);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

struct settings {
    void (*handlers[NSIG])(int);
    sigset_t blocked;
    stack_t signal_stack;
    cpu_set_t cpus;
    char *variables[1024];
};

static void read_settings(struct settings *settings) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {};
        sigaction(number, NULL, &action);
        settings->handlers[number] = action.sa_handler;
    }
    pthread_sigmask(SIG_SETMASK, NULL, &settings->blocked);
    sigaltstack(NULL, &settings->signal_stack);
    sched_getaffinity(0, sizeof settings->cpus, &settings->cpus);
    for (size_t i = 0; i < HK_COUNT(settings->variables) && environ[i]; i++)
        settings->variables[i] = environ[i];
}

static void signals_affinity_and_environment_stay_as_they_were(void) {
    static struct settings before;
    static struct settings after;
    read_settings(&before);
    build_and_check(1);
    read_settings(&after);
    assert_memory_equal(&before, &after, sizeof before);
}

static void division_raises_no_signal(void) {
    static const char *const builds[] = {"-hk-quick", "-hk-hot", "-hk-hot -hk-lanes=1", "-g"};
    const struct cl_test *cl = open_runtime();
    for (size_t i = 0; i < HK_COUNT(builds); i++) {
        cl_int words[] = {INT_MIN, -1, 7, 0, 42, 5};
        cl_mem buffer = cl_test_buffer(cl, sizeof words, words);
        cl_kernel kernel = cl_test_kernel(cl,
                                          "kernel void k(global int2 *p) { int2 v = p[get_global_id(0)];"
                                          "p[get_global_id(0)] = (int2)(v.x / v.y, v.x % v.y + (ulong)v.x / v.y); }",
                                          builds[i], "k");
        cl_test_run(cl, kernel, &buffer, 1, HK_COUNT(words) / 2, 0);
        cl_test_read(cl, buffer, sizeof words, words);
        assert_int_equal(words[4], 8);
        assert_int_equal(words[5], 10);
    }
}

/* As a Fortran program built to stop at its first bad result does, and more. */
static void floating_point_traps_stay_silent_and_armed(void) {
    assert_int_equal(fesetround(FE_UPWARD), 0);
    assert_int_equal(feclearexcept(FE_ALL_EXCEPT), 0);
    assert_int_not_equal(feenableexcept(FE_ALL_EXCEPT), -1);
    build_and_check(1);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_int_equal(_MM_GET_EXCEPTION_MASK() & (_MM_MASK_INEXACT | _MM_MASK_INVALID), 0);
    assert_int_equal(_MM_GET_ROUNDING_MODE(), _MM_ROUND_UP);
}

static void a_decimal_comma_changes_nothing_and_is_kept(void) {
    setenv("LOCPATH", LOCALES, 1);
    assert_non_null(setlocale(LC_ALL, "comma"));
    assert_non_null(freopen("output", "w+", stdout));
    const struct cl_test *cl = open_runtime();
    cl_kernel kernel = cl_test_kernel(cl, "kernel void k(void) { printf(\"%.2f %.1v2hlf \", X, (float2)(0.5f, 3)); }",
                                      "-DX=1.25", "k");
    cl_test_run(cl, kernel, NULL, 0, 1, 0);
    printf("%.1f", 0.5);
    char text[32] = "";
    assert_int_equal(fseek(stdout, 0, SEEK_SET), 0);
    assert_non_null(fgets(text, sizeof text, stdout));
    assert_string_equal(text, "1.25 0.5,3.0 0,5");
}

static void load_compiler(void) {
    const char *nothing = "";
    cl_program program = CL_CREATE(clCreateProgramWithSource, open_runtime()->context, 1, &nothing, NULL);
    assert_cl_error(clBuildProgram(program, 0, NULL, "-unknown", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
}

/* That rules out headers, libraries, a linker and the cache. */
static void no_file_is_needed_once_the_compiler_is_loaded(void) {
    load_compiler();
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){}), 0);
    build_and_check(2);
}

static size_t address_space_bytes(void) {
    char pages[32] = "";
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    assert_true(file >= 0 && read(file, pages, sizeof pages - 1) > 0);
    close(file);
    return strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* Batch systems often limit the address space. */
static void a_thread_does_not_keep_the_compilers_stack(void) {
    open_runtime();
    const size_t before = address_space_bytes();
    load_compiler();
    assert_in_range(address_space_bytes() - before, 1, 256 << 20);
}

static void one_allowed_cpu_is_one_compute_unit(void) {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(CL_INFO(cl_uint, clGetDeviceInfo, open_runtime()->device, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    build_and_check(3);
}

static void build_in_child(void) {
    build_and_check(5);
}

static void a_forked_child_goes_on_with_the_context(void) {
    build_and_check(4);
    assert_int_equal(status_of(start(build_in_child)), 0);
    build_and_check(6);
}

static atomic_bool has_built;

static void *build_in_thread(void *unused) {
    build_and_check(8);
    has_built = true;
    return unused;
}

static void build_in_new_queue(void) {
    struct cl_test *cl = (struct cl_test *)open_runtime();
    cl->queue = cl_test_queue(cl, 0); /* What the old one held at the fork never ends. */
    build_and_check(9);
}

/* A first build is full of things that LLVM sets up once, under locks. */
static void a_child_forked_during_a_build_can_build(void) {
    enum { MOST_CHILDREN = 12 };
    load_compiler();
    pthread_t builder;
    assert_int_equal(pthread_create(&builder, NULL, build_in_thread, NULL), 0);
    pid_t children[MOST_CHILDREN];
    int count = 0;
    while (count < MOST_CHILDREN && !has_built) {
        children[count++] = start(build_in_new_queue);
        usleep(1000);
    }
    while (count)
        assert_int_equal(status_of(children[--count]), 0);
    assert_int_equal(pthread_join(builder, NULL), 0);
}

static cl_kernel inherited_kernel;

static void launch_inherited_kernel(void) {
    struct cl_test *cl = (struct cl_test *)open_runtime();
    cl->queue = cl_test_queue(cl, 0);
    cl_int word = 0;
    cl_mem buffer = cl_test_buffer(cl, sizeof word, &word);
    cl_test_run(cl, inherited_kernel, &buffer, 1, 1, 0);
    cl_test_read(cl, buffer, sizeof word, &word);
    assert_int_equal(word, 41);
}

static void a_child_can_launch_the_kernel_that_was_being_compiled_at_the_fork(void) {
    const struct cl_test *cl = open_runtime();
    inherited_kernel = cl_test_kernel(
        cl, "global int n = 41; kernel void k(global int *p) { *p = n + sin(*p * 1.0f); }", "-cl-std=CL3.0", "k");
    cl_mem buffer = cl_test_buffer(cl, sizeof(cl_int), NULL);
    cl_event done = NULL;
    assert_cl(clSetKernelArg(inherited_kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_cl(clEnqueueTask(cl->queue, inherited_kernel, 0, NULL, &done));
    while (cl_test_status(done) > CL_RUNNING)
        usleep(100);
    usleep(500);
    assert_int_equal(status_of(start(launch_inherited_kernel)), 0);
}

/* The handler is older than the compiler's static objects, so it would run after their destructors. */
static void exit_handlers_may_build_and_launch(void) {
    assert_int_equal(atexit(build_in_child), 0);
    build_and_check(7);
}

static cl_kernel flag_kernel(const char *name, atomic_int *flags) {
    const struct cl_test *cl = open_runtime();
    cl_kernel kernel = cl_test_kernel(cl,
                                      "kernel void spin(global atomic_int *p) {"
                                      "    atomic_fetch_add(p + 1, 1); while (!atomic_load(p)) {} }"
                                      "kernel void release(global atomic_int *p) { atomic_store(p, 1); }",
                                      "-cl-std=CL3.0", name);
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, flags));
    return kernel;
}

/* Returns once the kernel spins. The first word of `*flags` ends it. */
static cl_event start_spinning(size_t groups, atomic_int **flags) {
    const struct cl_test *cl = open_runtime();
    *flags = clSVMAlloc(cl->context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * sizeof **flags, 0);
    assert_non_null(*flags);
    (*flags)[0] = (*flags)[1] = 0;
    cl_event done = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl->queue, flag_kernel("spin", *flags), 1, NULL, &groups, (size_t[]){1}, 0, NULL,
                                     &done));
    while (!(*flags)[1])
        usleep(100);
    return done;
}

static void a_kernel_may_spin_until_the_host_or_another_queue_sets_a_flag(void) {
    for (int round = 0; round < 4; round++) {
        atomic_int *flags = NULL;
        const size_t groups = round < 2 ? 1 : 64;
        cl_event done = start_spinning(groups, &flags);
        assert_int_equal(cl_test_status(done), CL_RUNNING);
        if (round % 2)
            assert_cl(clEnqueueTask(cl_test_queue(open_runtime(), 0), flag_kernel("release", flags), 0, NULL, NULL));
        else
            flags[0] = 1;
        assert_cl(clWaitForEvents(1, &done));
        assert_int_equal(flags[1], groups);
    }
}

static void exit_waits_neither_for_a_kernel_nor_for_a_compile(void) {
    atomic_int *flags = NULL;
    start_spinning(1, &flags);
    assert_cl(clEnqueueTask(cl_test_queue(open_runtime(), 0), flag_kernel("release", flags + 1), 0, NULL, NULL));
    usleep(1000);
}

/* Each compile leaves an entry in the cache. */
static void a_call_that_must_not_block_leaves_compiling_to_the_command(void) {
    const struct cl_test *cl = open_runtime();
    for (size_t items = 1; items <= 1 << 20; items <<= 20) {
        cl_kernel kernel = cl_test_kernel(cl, "kernel void k(void) {}", NULL, "k");
        cl_event events[2] = {CL_CREATE(clCreateUserEvent, cl->context)};
        const size_t before = scratch_visit_cache(NULL);
        assert_cl(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &items, NULL, 1, &events[0], &events[1]));
        assert_int_equal(scratch_visit_cache(NULL), before);
        assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
        assert_cl(clWaitForEvents(1, &events[1]));
        assert_true(scratch_visit_cache(NULL) > before);
    }
}

enum { RANKS = 32, PROGRAMS = 2 };
static int rank;

/* Linked in place of the C library's, which the runtime calls once it has written an entry. Every fourth rank dies
 * there, and every other one of those as if it had been half way through. */
[[gnu::visibility("default")]] int rename(const char *old, const char *new) {
    if (rank % 4 == 1) {
        if (rank % 8 == 1)
            assert_int_equal(truncate(old, 100), 0);
        (void)raise(SIGKILL);
    }
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}

static void run_rank(void) {
    build_and_check(PROGRAMS + (rank / 4)); /* So that each few of them have something to write. */
    for (int i = 0; i < PROGRAMS; i++)
        build_and_check((rank + i) % PROGRAMS);
}

static void processes_share_a_cache_while_some_die_writing_it(void) {
    pid_t ranks[RANKS];
    for (rank = 0; rank < RANKS; rank++)
        ranks[rank] = start(run_rank);
    int killed = 0;
    for (int i = 0; i < RANKS; i++) {
        const int status = status_of(ranks[i]);
        killed += status == SIGKILL;
        assert_true(status == 0 || (status == SIGKILL && i % 4 == 1));
    }
    assert_true(killed > 0);
    for (int i = 0; i < PROGRAMS + (RANKS / 4); i++)
        build_and_check(i);
}

#define SCENARIO(function) {#function, run_scenario, scratch_setup, scratch_teardown, (void *)(function)}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENARIO(signals_affinity_and_environment_stay_as_they_were),
        SCENARIO(division_raises_no_signal),
        SCENARIO(floating_point_traps_stay_silent_and_armed),
        SCENARIO(a_decimal_comma_changes_nothing_and_is_kept),
        SCENARIO(no_file_is_needed_once_the_compiler_is_loaded),
        SCENARIO(a_thread_does_not_keep_the_compilers_stack),
        SCENARIO(one_allowed_cpu_is_one_compute_unit),
        SCENARIO(a_forked_child_goes_on_with_the_context),
        SCENARIO(a_child_forked_during_a_build_can_build),
        SCENARIO(a_child_can_launch_the_kernel_that_was_being_compiled_at_the_fork),
        SCENARIO(exit_handlers_may_build_and_launch),
        SCENARIO(a_kernel_may_spin_until_the_host_or_another_queue_sets_a_flag),
        SCENARIO(exit_waits_neither_for_a_kernel_nor_for_a_compile),
        SCENARIO(a_call_that_must_not_block_leaves_compiling_to_the_command),
        SCENARIO(processes_share_a_cache_while_some_die_writing_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
