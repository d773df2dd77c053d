bench_rows = []
foreach name : [
  'atomic', 'barrier', 'build', 'builtin', 'call', 'divergent', 'group', 'hash', 'idle', 'image', 'math', 'matmul', 'matvec',
  'private', 'sparse', 'stencil', 'streaming', 'transfer', 'transpose', 'vector',
]
  bench_rows += files('rows' / name + '.c')
endforeach

bench_worker_dep = declare_dependency(
  link_with: static_library('bench-worker', 'data.c', 'il.c', 'opencl.c', 'session.c', 'worker.c', bench_rows,
    c_args: '-DKERNEL_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'kernels'),
    dependencies: [opencl_dep, core_base_dep, m_dep]),
  dependencies: core_base_dep,
)

runtime_bench = executable('runtime-bench', 'bandwidth.c', 'contender.c', 'main.c', 'race.c', 'report.c',
  c_args: [
    '-DBUILT_ICD="@0@"'.format(meson.project_build_root() / 'vendors'),
    '-DLEVEL_ZERO_WORKER="@0@"'.format(meson.current_build_dir() / 'level-zero-worker'),
  ],
  dependencies: [bench_worker_dep, m_dep],
)

# A program of its own, since the loader's libraries would count in the start-up time and memory of OpenCL runtimes.
if ze_loader_dep.found()
  level_zero_worker = executable('level-zero-worker', 'level_zero.c', dependencies: [bench_worker_dep, ze_loader_dep])
endif
