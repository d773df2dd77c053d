# race.py preloads it into other people's programs.
kernel_timer = shared_library('kernel-timer', 'arguments.c', 'kernels.c', 'random.c', 'timer.c',
  dependencies: [dependency('OpenCL'), core_base_dep, m_dep],
)
