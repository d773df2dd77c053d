foreach name : ['blocks', 'functions', 'progress', 'queries']
  test(name,
    executable(name, name + '.c',
      include_directories: include_directories('../builtins'),
      link_with: builtin_test_support,
      dependencies: [cl_test_dep, m_dep],
    ),
    depends: [clrt_library, compiler_module],
    env: test_env,
    suite: 'subgroups',
    timeout: 120,
  )
endforeach
