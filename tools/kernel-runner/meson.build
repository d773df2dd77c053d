kernel_runner = executable('kernel-runner',
  'arguments.c', 'dump.c', 'error.c', 'generate.c', 'header.c', 'main.c', 'options.c', 'program.c', 'session.c',
  'simfile.c', 'text.c', 'values.c',
  include_directories: lib_include,
  dependencies: [clrt_dep, m_dep],
  install: true,
  install_tag: 'kernel-runner',
  install_rpath: get_option('prefix') / get_option('libdir'),
)

# The runner and what it loads at run time.
alias_target('runner', kernel_runner, compiler_module)
