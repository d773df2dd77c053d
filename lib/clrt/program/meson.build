clrt_sources += files(
  'build.c', 'kernel.c', 'kernel_args.c', 'kernel_info.c', 'native_kernel.c', 'ndrange.c', 'program.c',
  'program_info.c',
)
