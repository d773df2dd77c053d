; Valid IR for which the back end has no instruction. A build would refuse it, so it goes straight to code generation.
target triple = "spir64"

declare void @llvm.amdgcn.s.sleep(i32 immarg)

define spir_kernel void @k() {
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
}
