subdir('memory')

device_sources = files(
  'arena.c', 'args.c', 'binary.c', 'build.c', 'bundle.c', 'cache.c', 'code.c', 'compiler.c', 'contest.c', 'count.c',
  'file.c', 'hash.c', 'host.c', 'il.c', 'imports.c', 'launch.c', 'loader.c', 'printf.c', 'program.c', 'records.c',
  'relocation_x86_64.c', 'run.c', 'shape.c', 'status.c', 'tuning.c', 'uuid.c', 'variants.c',
)
device_deps = [core_dep, kc_cpu_dep, m_dep, dependency('dl')]

device_dep = declare_dependency(
  link_with: static_library('hkdevice', device_sources, dev_memory_sources,
    c_args: libdir_args,
    dependencies: [device_deps, xxhash_dep.partial_dependency(compile_args: true)],
    pic: true,
  ),
  dependencies: device_deps,
)
