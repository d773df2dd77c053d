sample_writer = executable('sample-writer', 'sample_writer.c', dependencies: sim_dep)
runner_env = test_env
runner_env.set('SAMPLE_WRITER', sample_writer.full_path())

foreach name : ['cases', 'command', 'data', 'format']
  test(name, system_python,
    args: ['-B', files('test_@0@.py'.format(name)), kernel_runner],
    env: runner_env,
    depends: [clrt_parts, sample_writer],
    suite: 'kernel-runner',
    timeout: 120,
  )
endforeach

test('parsers', executable('runner-parsers', 'parsers.c', dependencies: [runner_dep, unit_dep]), suite: 'kernel-runner')
