histogram_env = test_env
histogram_env.set('HISTOGRAM_SWEEP', histogram_sweep.full_path())
histogram_tests = {'offline': histogram_sweep}
if build_clrt
  faults = shared_module('faults', 'faults.c', dependencies: opencl_dep)
  histogram_env.set('FAULTS_LIBRARY', faults.full_path())
  histogram_tests += {'device': histogram_parts + [faults] + (build_kernel_runner ? [kernel_runner] : [])}
endif
if build_kernel_runner
  histogram_env.set('KERNEL_RUNNER', kernel_runner.full_path())
endif

foreach name, needed : histogram_tests
  test(name, python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: histogram_env,
    depends: needed,
    suite: 'histogram',
    timeout: 600,
  )
endforeach

benchmark('short sweep', find_program('short_sweep.sh'),
  args: histogram_sweep,
  env: {'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache'},
  depends: histogram_parts,
  suite: 'histogram',
  timeout: 600,
)
