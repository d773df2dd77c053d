# Unmodified applications, which reach the runtime through the system's ICD loader.
# Debian's PyOpenCL is installed for Debian's Python, which need not be the first in PATH.
system_python = find_program('/usr/bin/python3', required: false, disabler: true)
clinfo = find_program('clinfo', required: false, disabler: true)
runtime_under_test = [clrt_library, compiler_module]

test('clinfo', system_python, args: [files('test_clinfo.py'), clinfo.full_path()],
  env: test_env, depends: runtime_under_test, suite: 'apps')
test('pyopencl', system_python, args: files('test_pyopencl.py'),
  env: test_env, depends: runtime_under_test, suite: 'apps', timeout: 120)
test('benchmark results', runtime_bench, args: ['--rounds', '0', 'kernels', 'call', 'build'],
  depends: runtime_under_test, suite: 'apps', timeout: 180)
raced = executable('raced', 'raced.c', dependencies: opencl_dep)
test('race of outside programs', system_python,
  args: [files('test_race.py', '../../bench/outside/race.py'), meson.project_build_root(), raced],
  env: test_env, depends: [runtime_under_test, kernel_timer], suite: 'apps')
