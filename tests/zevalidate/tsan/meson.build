# The layer and the programs with ThreadSanitizer. The shim finds the layer that lies beside it.
instrumented = {'c_args': tsan, 'include_directories': lib_include, 'override_options': ['optimization=1']}
tsan_layer = shared_library('ze_validation_layer', zev_sources, findings_sources,
  soversion: '1', link_with: core_tsan, dependencies: [cli_dep, jansson_dep, libdw_dep, cmocka_dep],
  link_args: [zev_link_args, tsan, '-Wl,-z,nodelete'], kwargs: instrumented)
tsan_shim = shared_module('zevalidate-tsan-shim', zev_shim_source)
tsan_programs = executable('zevalidate-programs-tsan', program_sources,
  dependencies: program_needs, link_args: tsan, kwargs: instrumented)

test('threads-tsan', python,
  args: ['-B', files('../test_threads.py'), zevalidate, tsan_programs, tsan_shim, zert_library],
  depends: tsan_layer, suite: 'zevalidate', timeout: 120)
