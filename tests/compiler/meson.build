compiler_test_dep = declare_dependency(
  compile_args: '-DMODULE_PATH="@0@"'.format(meson.project_build_root() / 'lib/compiler/libhetkit-compiler.so'),
  sources: 'module.c',
  dependencies: [unit_dep, xxhash_dep, threads_dep, m_dep],
)

# Blocks in malloc's per-thread cache would count as leaked.
compiler_test_env = {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'}

unselectable = custom_target('unselectable', input: 'unselectable.ll', output: 'unselectable.bc',
  command: [llvm_bindir / 'llvm-as', '@INPUT@', '-o', '@OUTPUT@'])

foreach name : ['guest', 'info', 'refusals', 'source']
  test(name, executable(name, name + '.c', dependencies: compiler_test_dep,
      c_args: ['-DUNSELECTABLE_PATH="@0@"'.format(unselectable.full_path()), name == 'guest' ? own_malloc_args : []]),
    depends: [compiler_module, unselectable], env: compiler_test_env, suite: 'compiler')
endforeach

test('language', executable('language', 'language.c', dependencies: cl_test_dep), suite: 'compiler', kwargs: on_clrt)
