device_test_support = static_library('device-test', 'scratch.c', dependencies: [unit_dep, core_dep])

loader_sample = custom_target('loader-sample',
  input: 'loader_sample.c',
  output: 'loader_sample.o',
  command: [clang, '-std=gnu23', '-O2', '-fPIC', '-fno-builtin', '-fno-stack-protector', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)

# These link the device itself. Several workers share the launches, however few CPUs there are.
foreach name : ['cache', 'contest', 'count', 'loader', 'printf', 'shape', 'tuning', 'variants']
  test(name,
    executable('device-' + name, name + '.c', dependencies: [device_dep, unit_dep], link_with: device_test_support),
    args: name == 'loader' ? loader_sample : [],
    depends: compiler_module,
    env: {'HK_THREADS': '3', 'HK_CACHE_SIZE': name == 'cache' ? '1M' : '1G'},
    suite: 'device',
    timeout: 120,
  )
endforeach

# These go through the ICD loader.
foreach name : ['builds', 'kernels', 'launches', 'warm_start']
  test(name,
    executable('device-' + name, name + '.c', dependencies: [cl_test_dep, m_dep], link_with: device_test_support,
      c_args: [
        '-DRUNTIME_PATH="@0@"'.format(clrt_library.full_path()),
        '-DCOMPILER_PATH="@0@"'.format(compiler_module.full_path()),
      ],
    ),
    suite: 'device',
    kwargs: on_clrt,
  )
endforeach
