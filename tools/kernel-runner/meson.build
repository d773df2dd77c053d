# All but main(), so that tests can link its parts.
runner_libraries = [check_dep, cli_device_dep, sim_dep, m_dep]
runner_sources = files(
  'arguments.c', 'batch.c', 'datafile.c', 'debugger.c', 'decimal.c', 'dump.c', 'error.c', 'expect.c', 'generate.c',
  'header.c', 'image.c', 'junit.c', 'launch.c', 'layout.c', 'memory.c', 'npy.c', 'options.c', 'parameter.c',
  'program.c', 'results.c', 'run.c', 'session.c', 'simfile.c', 'text.c', 'values.c',
)
runner_dep = declare_dependency(
  link_with: static_library('hkrunner', runner_sources, dependencies: runner_libraries),
  include_directories: '.',
  dependencies: runner_libraries,
)

kernel_runner = executable('kernel-runner', 'main.c',
  dependencies: runner_dep,
  link_args: '-Wl,--export-dynamic-symbol=chk_found', # gdb stops there, even once the command is stripped.
  install: true,
  install_tag: 'kernel-runner',
)
commands += {'kernel-runner': [kernel_runner, 'kernel-runner']}

alias_target('runner', kernel_runner, clrt_parts)
