/* Clang, which has no C interface to code generation, and the little else that LLVM offers only to C++. */
#pragma once

#include <llvm-c/Types.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A file that exists only in memory. A relative path hides the file of that name in the working directory. */
struct kc_clang_file {
    const char *path;
    const char *text; /* Followed by a zero byte. */
    size_t size;
};

struct kc_clang_call {
    const char *const *arguments; /* As for clang -cc1. */
    size_t argument_count;
    const struct kc_clang_file *files; /* Of two with one path, the first counts. */
    size_t file_count;
    void *user;
    void (*log)(void *user, const char *text, size_t size);
    /* Told of each file read from disk, and with a NULL text of each path that was looked for in vain. */
    void (*depend)(void *user, const char *path, const char *text, size_t size);
    bool used_clock; /* Set if the source expands __DATE__ or its kin. */
};

/* Returns unoptimised IR, or NULL after errors. */
LLVMModuleRef kc_clang_compile(struct kc_clang_call *call, LLVMContextRef context);

/* Moves the other modules into the first, and stops at an error, which goes to the context's handler.
 * LLVMLinkModules2 would walk all of the first for each of them. */
void kc_clang_link(const LLVMModuleRef *modules, size_t count);

/* Has `handler`, which must not return, called whenever LLVM or Clang cannot allocate. */
void kc_clang_on_exhaustion(void (*handler)(void *unused, const char *reason, bool wants_crash_report));

#ifdef __cplusplus
}
#endif
