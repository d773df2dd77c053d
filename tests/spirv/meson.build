spirv_as = find_program('spirv-as', required: false, disabler: true)

mutate_spirv = executable('mutate-spirv', 'fuzz_target.c', 'mutate.c', dependencies: device_dep)

foreach name : ['compiled', 'instructions', 'programs', 'refusals']
  test(name, system_python,
    args: ['-B', files('test_@0@.py'.format(name)), spirv_as.full_path(), mutate_spirv],
    env: test_env, depends: runtime_under_test, suite: 'spirv', timeout: 240)
endforeach
