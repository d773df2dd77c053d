foreach name : ['blocks', 'functions', 'progress', 'queries']
  test(name,
    executable(name, name + '.c',
      include_directories: include_directories('../builtins'),
      link_with: builtin_test_support,
      dependencies: [cl_test_dep, m_dep],
    ),
    suite: 'subgroups',
    kwargs: on_clrt,
  )
endforeach
