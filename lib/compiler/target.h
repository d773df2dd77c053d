/* LLVM's description of the CPU that code is made for. One source file for each architecture implements this. */
#pragma once

#include <llvm-c/TargetMachine.h>
#include <stdint.h>

/* For position-independent code that uses at most `cpu_features`. */
LLVMTargetMachineRef kc_target_create(uint64_t cpu_features, LLVMCodeGenOptLevel level);

/* Rewrites what the code generator is known to get wrong. The last change to a module. */
void kc_target_avoid_faults(LLVMModuleRef module);
