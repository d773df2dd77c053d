foreach name : ['cases', 'format']
  test(name, find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name)), kernel_runner],
    env: test_env,
    depends: compiler_module,
    suite: 'kernel-runner',
    timeout: 120,
  )
endforeach
