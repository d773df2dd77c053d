foreach name, command : commands
  test(name, find_program('python3'), args: ['-B', files('test_manual.py'), command[0]], suite: 'cli')
endforeach
