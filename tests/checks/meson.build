faulty_application = executable('application', 'application.c', c_args: ['-O0', '-g'], dependencies: opencl_dep)
test('clcheck', system_python,
  args: ['-B', files('test_checks.py'), clcheck, kernel_runner, faulty_application, random_kernels],
  env: test_env, depends: [clcheck_runtime, compiler_module], suite: 'checks', timeout: 300)
test('random kernels raise no alarm', clcheck,
  args: ['--data-races', '--uninitialized', random_kernels, '--size', '6', '--lanes', '0', '13', '18'],
  env: test_env, depends: [clcheck_runtime, compiler_module], suite: 'checks', timeout: 300)
test('spans', executable('check-spans', 'spans.c', dependencies: [check_dep, unit_dep]), suite: 'checks')
