test('links', python, args: ['-B', files('test_links.py')], suite: 'docs')

if test_zert and build_zevalidate and build_kernel_runner and build_clcheck and build_histogram
  test('commands', find_program('meson'),
    args: ['devenv', '-C', meson.project_build_root(), system_python.full_path(), '-B', files('test_commands.py'),
      level_zero_example.full_path(), level_zero_example_module.full_path()],
    depends: [clrt_parts, kernel_runner, clcheck, clcheck_runtime, zevalidate, zev_layer, zev_shim, zert_library,
      histogram_sweep, level_zero_example, level_zero_example_module],
    env: {'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache'},
    suite: 'docs',
    timeout: 120,
  )
endif
