# For every test that goes through the ICD loader: #include "support.h", and run with `env: test_env`.
cl_test_needs = [dependency('OpenCL'), cmocka_dep, threads_dep]
cl_test_dep = declare_dependency(
  link_with: static_library('cl-test', 'support.c', include_directories: lib_include, dependencies: cl_test_needs),
  include_directories: [include_directories('.'), lib_include],
  dependencies: cl_test_needs,
)
