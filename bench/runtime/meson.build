bench_rows = []
foreach name : [
  'atomic', 'barrier', 'build', 'builtin', 'call', 'divergent', 'group', 'hash', 'idle', 'image', 'math', 'matmul', 'matvec',
  'private', 'sparse', 'stencil', 'streaming', 'transfer', 'transpose', 'vector',
]
  bench_rows += files('rows' / name + '.c')
endforeach

runtime_bench = executable('runtime-bench',
  'bandwidth.c', 'contender.c', 'data.c', 'il.c', 'main.c', 'race.c', 'report.c', 'session.c', 'worker.c', bench_rows,
  c_args: [
    '-DKERNEL_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'kernels'),
    '-DBUILT_ICD="@0@"'.format(meson.project_build_root() / 'vendors'),
  ],
  dependencies: [dependency('OpenCL'), core_base_dep, m_dep],
)
