math_accuracy = executable('accuracy', 'accuracy.c', 'functions.c', dependencies: [cl_test_dep, m_dep])
test('math accuracy', math_accuracy, suite: 'math', kwargs: on_clrt)

# Exact products take another path on a CPU without fused multiply-add.
sse2_env = test_env
sse2_env.set('HK_CPU', 'sse2')
test('math accuracy without fma', math_accuracy, suite: 'math', kwargs: on_clrt + {'env': sse2_env})
