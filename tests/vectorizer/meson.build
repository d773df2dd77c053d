vectorizer_test_needs = [opencl_dep, dependency('dl')]
vectorizer_test_dep = declare_dependency(
  link_with: static_library('kernel-cases', 'case.c', 'memory.c', 'reference.c', 'runtime.c',
    c_args: [
      '-DREFERENCE_COMPILER="@0@"'.format(clang.full_path()),
      '-DPRELUDE_PATH="@0@"'.format(meson.current_source_dir() / 'prelude.h'),
    ],
    include_directories: lib_include,
    dependencies: vectorizer_test_needs,
  ),
  include_directories: lib_include,
  dependencies: vectorizer_test_needs,
)

random_kernels = executable('random-kernels',
  'random_kernels.c',
  'generator/control.c',
  'generator/declaration.c',
  'generator/expression.c',
  'generator/fixed.c',
  'generator/generator.c',
  'generator/idioms.c',
  'generator/index.c',
  'generator/kernel.c',
  'generator/memory.c',
  'generator/neighbours.c',
  dependencies: vectorizer_test_dep,
)
# The widest plans take most of the compile time, so they get fewer seeds.
foreach name, command : {
  'usual widths': [random_kernels, '--lanes', '8,0', '1', '56'],
  'other widths': [random_kernels, '--lanes', '1,2,4,16,32,64', '57', '66'],
  'SSE2': ['HK_CPU=sse2', random_kernels, '--lanes', '4,0', '67', '82'],
  'hot scalar code': [random_kernels, '--options', '-hk-hot -hk-lanes=1', '1', '30'],
}
  test('random kernels, ' + name, find_program('env'), args: command, env: test_env,
    depends: clrt_parts, suite: 'vectorizer', timeout: 300)
endforeach

guard_pages = executable('guard-pages', 'guard_pages.c', dependencies: [vectorizer_test_dep, unit_dep])
test('guard pages', guard_pages, suite: 'vectorizer', kwargs: on_clrt)

directed = executable('directed', 'directed.c', dependencies: [vectorizer_test_dep, unit_dep])
test('directed kernels', directed, suite: 'vectorizer', kwargs: on_clrt)

counting = executable('counting', 'counting.c', dependencies: [vectorizer_test_dep, unit_dep])
test('counting loops', counting, suite: 'vectorizer', kwargs: on_clrt)

test('kinds of access', system_python, args: files('test_accesses.py'), suite: 'vectorizer', kwargs: on_clrt)
