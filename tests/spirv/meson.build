spirv_as = find_program('spirv-as', required: false, disabler: true)

foreach name : ['compiled', 'instructions', 'programs', 'refusals']
  test(name, system_python,
    args: ['-B', files('test_@0@.py'.format(name)), spirv_as.full_path(), fuzzers['spirv']],
    env: test_env, depends: clrt_parts, suite: 'spirv', timeout: 240)
endforeach
