spirv_as = find_program('spirv-as', required: false, disabler: true)
constant_module = custom_target(input: 'constant.spvasm', output: 'constant.spv',
  command: [spirv_as, '--target-env', 'spv1.2', '@INPUT@', '-o', '@OUTPUT@'])

zert_test = executable('zert-test', 'driver.c', 'kernels.c', 'memory.c', 'queues.c', 'support.c',
  c_args: '-DCONSTANT_MODULE="@0@"'.format(constant_module.full_path()),
  dependencies: [ze_loader_dep, unit_dep, threads_dep])

zert_driver = 'ZE_ENABLE_ALT_DRIVERS=' + zert_library.full_path()
foreach variables : [[], ['HK_THREADS=1', 'HK_AS_GPU=1']]
  test(' '.join(['zert'] + variables), find_program('env'), args: [zert_driver, variables, zert_test],
    env: test_env, depends: [zert_library, compiler_module, constant_module], suite: 'zert', timeout: 240)
endforeach

test('zert example', find_program('env'), args: [zert_driver, level_zero_example, level_zero_example_module],
  env: test_env, depends: [zert_library, compiler_module], suite: 'zert')
if test_clrt
  test('zert benchmark results', runtime_bench,
    args: ['--rounds', '0', '--subject', 'ze:' + zert_library.full_path(), 'launch_*', 'image/invert', 'barrier/reduce'],
    depends: [zert_library, compiler_module, level_zero_worker], suite: 'zert', timeout: 120)
endif
test('zert exports', find_program('exports.sh'), args: zert_library, suite: 'zert')
