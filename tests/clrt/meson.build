# For every test that goes through the ICD loader: #include "support.h", and run with `env: test_env`.
cl_test_needs = [opencl_dep, unit_dep, threads_dep]
cl_test_dep = declare_dependency(
  link_with: static_library('cl-test', 'support.c', dependencies: cl_test_needs),
  include_directories: '.',
  dependencies: cl_test_needs,
)

steps = static_library('cl-test-steps', 'steps.c', dependencies: cl_test_dep)

# Each program runs once for each of its extra environments.
clrt_tests = {
  'platform': [[], ['HK_AS_GPU=1', 'HK_CPU=sse2']],
  'partition': [['HK_THREADS=4']],
  'queue': [[], ['HK_THREADS=1']],
  'event': [[]],
  'thread_local': [[]],
  'command_buffer': [[]],
  'stress': [[]],
  'allocation': [['HK_THREADS=2', 'GLIBC_TUNABLES=glibc.malloc.tcache_count=0']],
}

foreach name, environments : clrt_tests
  program = executable(name + '_test', name + '_test.c', link_with: steps, dependencies: cl_test_dep,
    c_args: name == 'allocation' ? own_malloc_args : [])
  foreach variables : environments
    test(' '.join([name] + variables), find_program('env'), args: [variables, program], env: test_env, suite: 'clrt',
      timeout: 240, depends: clrt_parts)
  endforeach
endforeach

test('exports', find_program('exports.sh'), args: clrt_library, suite: 'clrt')
