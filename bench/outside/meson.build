# race.py preloads it into other people's programs.
kernel_timer = shared_library('kernel-timer', 'arguments.c', 'kernels.c', 'random.c', 'timer.c',
  dependencies: [opencl_dep, core_base_dep, m_dep],
)
