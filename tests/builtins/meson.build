builtin_declarations = custom_target('builtin-declarations',
  output: 'declarations.ll',
  command: [find_program('declarations.py'), clang, meson.project_source_root() / 'lib'],
  depend_files: meson.project_source_root() / 'lib/compiler/extensions.h',
  capture: true,
  build_by_default: false,
)

test('overloads',
  executable('overloads', 'overloads.c', kc_builtin_sources,
    dependencies: [unit_dep, llvm_shared_dep, m_dep],
  ),
  args: builtin_declarations,
  suite: 'builtins',
  timeout: 120,
)

builtin_test_support = static_library('builtin-test', 'elementwise.c', 'launch.c', 'numbers.c',
  dependencies: cl_test_dep,
)
foreach name : ['atomic', 'conversion', 'floating', 'integer', 'relational', 'transfer', 'work_group']
  test(name,
    executable(name, name + '.c', link_with: builtin_test_support, dependencies: [cl_test_dep, m_dep]),
    suite: 'builtins',
    kwargs: on_clrt,
  )
endforeach
