# Unmodified applications, which reach the runtime through the system's ICD loader.
test('clinfo', system_python, args: [files('test_clinfo.py'), clinfo.full_path()], suite: 'apps', kwargs: on_clrt)
test('pyopencl', system_python, args: files('test_pyopencl.py'), suite: 'apps', kwargs: on_clrt)
test('benchmark results', runtime_bench, args: ['--rounds', '0', 'kernels', 'call', 'build'],
  depends: clrt_parts, suite: 'apps', timeout: 180)
raced = executable('raced', 'raced.c', dependencies: opencl_dep)
test('race of outside programs', system_python,
  args: [files('test_race.py', '../../bench/outside/race.py'), meson.project_build_root(), raced],
  env: test_env, depends: [clrt_parts, kernel_timer], suite: 'apps')
