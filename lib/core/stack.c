#include "core/stack.h"

#include "core/util.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

/* A frame larger than the guard could step over it. */
enum { GUARD_BYTES = 1 << 20, GRANULE_BYTES = 1 << 16, OWN_FRAME_BYTES = 4096 };

/* Every worker may compile, and a compiler's stack apiece would use up a limit on the address space. */
enum { LARGEST_KEPT_BYTES = 32 << 20 };

struct stack {
    char *low;
    size_t size;
};

static thread_local struct {
    struct stack native;  /* What the thread was started on. */
    struct stack current; /* Ours, while the thread is on it. */
    struct stack idle;    /* Ours, kept for the next call. */
    bool native_known;
} stacks;

static struct stack find_native_stack(void) {
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack){low, size};
}

size_t hk_stack_remaining(void) {
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (here - (uintptr_t)stacks.current.low < stacks.current.size)
        return here - (uintptr_t)stacks.current.low;
    if (!stacks.native_known) {
        stacks.native = find_native_stack();
        stacks.native_known = true;
    }
    const size_t depth = here - (uintptr_t)stacks.native.low;
    return depth < stacks.native.size ? depth : SIZE_MAX;
}

static void unmap_stack(struct stack stack) {
    if (stack.low)
        munmap(stack.low - GUARD_BYTES, stack.size + GUARD_BYTES);
}

static void drop_idle_stack(void *unused) {
    (void)unused;
    unmap_stack(stacks.idle);
    stacks.idle = (struct stack){0};
}

static pthread_key_t exit_key;
static bool have_exit_key;

static void create_exit_key(void) {
    have_exit_key = pthread_key_create(&exit_key, drop_idle_stack) == 0;
}

static struct stack map_stack(size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    if (bytes > SIZE_MAX / 2 || !have_exit_key || pthread_setspecific(exit_key, &stacks) != 0)
        return (struct stack){0};
    const size_t size = hk_align_up(bytes + OWN_FRAME_BYTES, GRANULE_BYTES);
    char *base =
        mmap(NULL, size + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED)
        return (struct stack){0};
    const struct stack stack = {base + GUARD_BYTES, size};
    if (mprotect(stack.low, size, PROT_READ | PROT_WRITE) != 0) {
        unmap_stack(stack);
        return (struct stack){0};
    }
    madvise(stack.low, size, MADV_NOHUGEPAGE); /* Or the first frame would cost 2 MiB. */
    return stack;
}

struct call {
    void (*function)(void *argument);
    void *argument;
};

/* The first frame on the new stack. AddressSanitizer has to be told of each switch. */
static void enter(const struct call *call) {
#ifdef __SANITIZE_ADDRESS__
    const void *old_low;
    size_t old_size;
    __sanitizer_finish_switch_fiber(NULL, &old_low, &old_size);
#endif
    call->function(call->argument);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(NULL, old_low, old_size);
#endif
}

#ifdef __x86_64__
/* Unlike swapcontext this makes no system call, and a debugger can unwind through it. */
void hk_stack_switch(const struct call *call, void (*first_frame)(const struct call *), char *low, size_t size);
__asm__(".pushsection .text\n"
        ".globl hk_stack_switch\n"
        ".hidden hk_stack_switch\n"
        ".type hk_stack_switch, @function\n"
        "hk_stack_switch:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    lea (%rdx, %rcx), %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size hk_stack_switch, . - hk_stack_switch\n"
        ".popsection\n");
#else
static void hk_stack_switch(const struct call *call, void (*first_frame)(const struct call *), char *low, size_t size) {
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = low, .ss_size = size};
    callee.uc_link = &caller;
    makecontext(&callee, (void (*)(void))first_frame, 1, call); /* glibc passes whole pointers. */
    swapcontext(&caller, &callee);
}
#endif

static void call_on(struct stack stack, const struct call *call) {
    const struct stack outer = stacks.current;
    stacks.current = stack;
#ifdef __SANITIZE_ADDRESS__
    void *fake_stack;
    __sanitizer_start_switch_fiber(&fake_stack, stack.low, stack.size);
#endif
    hk_stack_switch(call, enter, stack.low, stack.size);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
#endif
    stacks.current = outer;
}

int hk_stack_call(size_t bytes, void (*function)(void *argument), void *argument) {
    struct stack stack = stacks.idle;
    if (stack.low && stack.size - OWN_FRAME_BYTES >= bytes)
        stacks.idle = (struct stack){0};
    else
        stack = map_stack(bytes);
    if (!stack.low)
        return -ENOMEM;

    call_on(stack, &(struct call){function, argument});

    if (stack.size > stacks.idle.size && stack.size <= LARGEST_KEPT_BYTES) {
        unmap_stack(stacks.idle);
        stacks.idle = stack;
    } else {
        unmap_stack(stack);
    }
    return 0;
}
