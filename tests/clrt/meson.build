# For every test that goes through the ICD loader: #include "support.h", and run with `env: test_env`.
cl_test_needs = [dependency('OpenCL'), cmocka_dep, threads_dep]
cl_test_dep = declare_dependency(
  link_with: static_library('cl-test', 'support.c', include_directories: lib_include, dependencies: cl_test_needs),
  include_directories: [include_directories('.'), lib_include],
  dependencies: cl_test_needs,
)

steps = static_library('cl-test-steps', 'steps.c', dependencies: cl_test_dep)
clrt_tests = {}
foreach name : ['platform', 'partition', 'queue', 'event', 'thread_local', 'command_buffer', 'stress']
  clrt_tests += {name: executable(name + '_test', name + '_test.c', link_with: steps, dependencies: cl_test_dep)}
endforeach

# Each is a name, a program and its extra environment.
foreach run : [
  ['platform', 'platform', []],
  ['as-gpu', 'platform', ['HK_AS_GPU=1']],
  ['partition', 'partition', ['HK_THREADS=4']],
  ['queue', 'queue', []],
  ['queue-one-worker', 'queue', ['HK_THREADS=1']],
  ['event', 'event', []],
  ['thread-local', 'thread_local', []],
  ['command-buffer', 'command_buffer', []],
  ['stress', 'stress', []],
]
  test(run[0], find_program('env'), args: [run[2], clrt_tests[run[1]]], env: test_env, suite: 'clrt', timeout: 120,
    depends: [clrt_library, compiler_module])
endforeach
