/* Links every overload that Clang declares for the extensions and features that the device advertises.
 * Usage: overloads DECLARATIONS.ll */
#include "compiler/builtins/builtins.h"
#include "core/util.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>

static const char *declarations_path;
static jmp_buf job_end;
static char job_error[256];

/* All that the built-ins need of a job. */
void kc_fail(struct kc_job *job, enum kc_status status, const char *format, ...) {
    (void)job;
    (void)status;
    va_list args;
    va_start(args, format);
    vsnprintf(job_error, sizeof job_error, format, args);
    va_end(args);
    longjmp(job_end, 1);
}

static int start_job(void **state) {
    static struct kc_job job;
    job.context = LLVMContextCreate();
    job.builder = LLVMCreateBuilderInContext(job.context);
    *state = &job;
    return 0;
}

static int end_job(void **state) {
    struct kc_job *job = *state;
    LLVMDisposeBuilder(job->builder);
    LLVMContextDispose(job->context);
    return 0;
}

static const char *name_of(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

static LLVMValueRef parse_first_function(struct kc_job *job, LLVMMemoryBufferRef text) {
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext2(job->context, text, &module, &message))
        fail_msg("%s", message);
    LLVMDisposeMemoryBuffer(text);
    return LLVMGetFirstFunction(module);
}

static LLVMValueRef declare(struct kc_job *job, const char *text) {
    return parse_first_function(job, LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), ""));
}

/* Returns what is wrong with the linked module, or NULL. */
static const char *link_fault(struct kc_job *job, LLVMValueRef function) {
    if (!kc_builtin_exists(function))
        return "does not exist";
    if (setjmp(job_end))
        return job_error;
    kc_builtin_check_types(job, function);
    kc_link_builtins(job, LLVMGetGlobalParent(function));
    if (LLVMGetLinkage(function) != LLVMInternalLinkage)
        return "has no internal body";
    return LLVMVerifyModule(LLVMGetGlobalParent(function), LLVMPrintMessageAction, NULL) ? "is invalid" : NULL;
}

TEST(every_advertised_overload_links) {
    struct kc_job *job = *state;
    LLVMMemoryBufferRef text;
    char *message;
    assert_false(LLVMCreateMemoryBufferWithContentsOfFile(declarations_path, &text, &message));
    size_t count = 0;
    size_t faults = 0;
    for (LLVMValueRef each = parse_first_function(job, text); each; each = LLVMGetNextFunction(each), count++) {
        LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", job->context);
        const char *fault = link_fault(job, LLVMAddFunction(module, name_of(each), LLVMGlobalGetValueType(each)));
        if (fault) {
            print_error("%s: %s\n", name_of(each), fault);
            faults++;
        }
        LLVMDisposeModule(module);
    }
    assert_int_equal(faults, 0);
    assert_true(count > 10000);
}

TEST(invented_overloads_do_not_exist) {
    static const char *const invented[] = {
        "declare i32 @max(i32, i32)",
        "declare i32 @_Z3maxi(i32)",
        "declare i32 @_Z3maxiii(i32, i32, i32)",
        "declare i32 @_Z3maxif(i32, float)",
        "declare i32 @_Z3maxii(i64, i64)",
        "declare i32 @_Z3maxPiS_(ptr, ptr)",
        "declare i32 @_Z3maxiS7_(i32, i32)",
        "declare i32 @_Z99maxii(i32, i32)",
        "declare i32 @_Z3max5pointS_(i32, i32)",
        "declare float @_Z8popcountf(float)",
        "declare i32 @_Z15convert_int_rtqf(float)",
        "declare <2 x i32> @_Z10atomic_addPDv2_iS_(ptr, <2 x i32>)",
        "declare i32 @0()",
    };
    for (size_t i = 0; i < HK_COUNT(invented); i++) {
        if (kc_builtin_exists(declare(*state, invented[i])))
            fail_msg("%s exists", invented[i]);
    }
}

TEST(invented_result_types_are_refused) {
    static const char *const invented[] = {
        "declare float @_Z3maxii(i32, i32)",
        "declare void @_Z3dotff(float, float)",
        "declare i32 @_Z7barrierj(i32)",
        "declare float @_Z3dotDv8_fS_(<8 x float>, <8 x float>)",
        "declare <2 x i32> @_Z12convert_int2f(float)",
    };
    for (size_t i = 0; i < HK_COUNT(invented); i++) {
        const char *fault = link_fault(*state, declare(*state, invented[i]));
        assert_non_null(fault);
        assert_non_null(strstr(fault, "is declared with the wrong types"));
    }
}

int main(int argc, char **argv) {
    if (argc != 2)
        return EXIT_FAILURE;
    declarations_path = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_advertised_overload_links),
        cmocka_unit_test(invented_overloads_do_not_exist),
        cmocka_unit_test(invented_result_types_are_refused),
    };
    return cmocka_run_group_tests(tests, start_job, end_job);
}
