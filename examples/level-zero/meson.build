level_zero_example = executable('saxpy', 'saxpy.c', dependencies: ze_loader_dep)
level_zero_example_module = custom_target(input: 'saxpy.cl', output: 'saxpy.spv',
  command: [clang, '--target=spirv64', '-O2', '-c', '@INPUT@', '-o', '@OUTPUT@'])
alias_target('level-zero-example', level_zero_example, level_zero_example_module, zert_library, compiler_module)
