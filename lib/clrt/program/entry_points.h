/* The calls that this folder implements, without their "cl". See clrt/api.h. */
#pragma once

// clang-format off
#define CLRT_PROGRAM_CALLS(X) \
    X(CreateProgramWithSource) \
    X(CreateProgramWithBinary) \
    X(CreateProgramWithBuiltInKernels) \
    X(CreateProgramWithIL) \
    X(RetainProgram) \
    X(ReleaseProgram) \
    X(SetProgramReleaseCallback) \
    X(SetProgramSpecializationConstant) \
    X(BuildProgram) \
    X(CompileProgram) \
    X(LinkProgram) \
    X(UnloadCompiler) \
    X(UnloadPlatformCompiler) \
    X(GetProgramInfo) \
    X(GetProgramBuildInfo) \
    X(CreateKernel) \
    X(CreateKernelsInProgram) \
    X(CloneKernel) \
    X(RetainKernel) \
    X(ReleaseKernel) \
    X(SetKernelArg) \
    X(SetKernelArgSVMPointer) \
    X(SetKernelExecInfo) \
    X(GetKernelInfo) \
    X(GetKernelArgInfo) \
    X(GetKernelWorkGroupInfo) \
    X(GetKernelSubGroupInfo) \
    X(GetKernelSubGroupInfoKHR) \
    X(EnqueueNDRangeKernel) \
    X(EnqueueTask) \
    X(EnqueueNativeKernel)

#define CLRT_PROGRAM_EXTENSION_CALLS(X) \
    X(CreateProgramWithILKHR) \
    X(GetKernelSubGroupInfoKHR) \
    X(GetKernelSuggestedLocalWorkSizeKHR) \
    X(SetKernelArgMemPointerINTEL)
// clang-format on
