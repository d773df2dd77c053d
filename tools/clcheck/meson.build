clcheck = executable('clcheck', 'kinds.c', 'main.c',
  dependencies: check_dep,
  install: true,
  install_tag: 'clcheck',
)
commands += {'clcheck': [clcheck, 'clcheck']}

# clrt again, with the checker inside it. Its report at exit needs it to stay loaded.
clcheck_runtime = shared_library('clrt-check',
  'kinds.c', 'runtime/caller.c', 'runtime/capture.c', 'runtime/leaks.c', 'runtime/smaller.c', 'runtime/start.c',
  objects: clrt_library.extract_all_objects(recursive: false),
  dependencies: [check_dep, sim_dep, device_dep],
  link_args: [clrt_link_args, '-static-libgcc', '-Wl,-z,nodelete',
    '-Wl,--wrap=clrt_GetDeviceInfo,--wrap=clrt_GetKernelWorkGroupInfo'],
  install: true,
  install_tag: 'clcheck',
)
