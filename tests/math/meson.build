math_accuracy = executable('accuracy', 'accuracy.c', 'functions.c', dependencies: [cl_test_dep, m_dep])
test('math accuracy', math_accuracy, env: test_env, suite: 'math', timeout: 120)
