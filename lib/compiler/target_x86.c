#include "compiler/cpu.h"
#include "compiler/spir.h"
#include "compiler/target.h"
#include "core/util.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define TRIPLE "x86_64-unknown-linux-gnu"

/* The "fast-" features are tuning that holds for nearly all CPUs with the instructions beside them. */
static const struct {
    uint64_t bit;
    const char *names;
} llvm_features[] = {
    {KC_CPU_SSE4, "+sse4.2,+popcnt"},
    {KC_CPU_AVX, "+avx"},
    {KC_CPU_F16C, "+f16c"},
    {KC_CPU_FMA, "+fma"},
    {KC_CPU_BMI, "+bmi,+bmi2,+lzcnt"},
    {KC_CPU_AVX2, "+avx2,+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle,"
                  "+fast-vector-fsqrt,-slow-3ops-lea"},
    {KC_CPU_AVX512, "+avx512f,+avx512cd,+avx512vl,+avx512bw,+avx512dq"},
    {KC_CPU_AVX512_VBMI, "+avx512vbmi,+avx512vbmi2"},
    {KC_CPU_AVX512_VNNI, "+avx512vnni"},
    {KC_CPU_AVX512_POPCOUNT, "+avx512vpopcntdq,+avx512bitalg"},
};

static void register_target(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    /* This LLVM is ours alone. */
    const char *options[] = {
        "hetkit",
        /* Kernels count on short loops being unrolled, as on GPUs, to keep arrays in registers. */
        "-unroll-threshold=1600",
        "-unroll-full-max-count=32",
        "-indvars-widen-indvars=false",         /* Wider counters take twice the vector registers. */
        "-enable-epilogue-vectorization=false", /* One remainder loop is enough. */
        "-vectorize-memory-check-threshold=0",  /* What is not known to be apart by then is likely to overlap. */
        "-x86-cmov-converter=false",            /* A kernel's selects depend on data, and are no better as branches. */
        "-cgpp-huge-func=256", /* Below this many blocks, CodeGenPrepare starts again after each change. */
    };
    LLVMParseCommandLineOptions(HK_COUNT(options), options, NULL);
}

LLVMTargetMachineRef kc_target_create(uint64_t cpu_features, LLVMCodeGenOptLevel level) {
    static pthread_once_t registered = PTHREAD_ONCE_INIT;
    pthread_once(&registered, register_target);
    char names[512] = "+sse2";
    for (size_t i = 0; i < HK_COUNT(llvm_features); i++) {
        size_t length = strlen(names);
        if (cpu_features & llvm_features[i].bit)
            snprintf(names + length, sizeof names - length, ",%s", llvm_features[i].names);
    }
    return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), TRIPLE, "generic", names, level, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
}

/* Where LLVM 22 forwards a 64-bit vector from a store to a load of its first element, and that becomes an index, the
 * second element stays in the register's upper half. A volatile store is not forwarded. */
void kc_target_avoid_faults(LLVMModuleRef module) {
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
    KC_EACH_FUNCTION (function, module) {
        KC_EACH_INSTRUCTION (instr, function) {
            LLVMTypeRef stored = LLVMIsAStoreInst(instr) ? LLVMTypeOf(LLVMGetOperand(instr, 0)) : nullptr;
            if (stored && LLVMGetTypeKind(stored) == LLVMVectorTypeKind && LLVMSizeOfTypeInBits(layout, stored) == 64)
                LLVMSetVolatile(instr, true);
        }
    }
}
