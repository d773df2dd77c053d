foreach name, command : commands
  test(name, python, args: ['-B', files('test_manual.py'), command[0]], suite: 'cli')
endforeach
