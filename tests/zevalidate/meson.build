test('report', python, args: ['-B', files('test_report.py'), zevalidate], suite: 'zevalidate', timeout: 120)

if not test_zert
  subdir_done()
endif

program_sources = files('correct.c', 'faulty.c', 'main.c', 'special.c', 'stage.c')
program_needs = [ze_loader_dep, threads_dep]
# Unoptimised, so that each call keeps a line and a frame of its own.
zev_programs = executable('zevalidate-programs', program_sources,
  include_directories: lib_include, dependencies: program_needs, override_options: ['optimization=0', 'debug=true'])
wasteful_driver = shared_module('wasteful-driver', 'wasteful_driver.c',
  include_directories: lib_include, link_with: zert_library,
  override_options: 'b_asneeded=false')

foreach name, more : {'verdicts': [zert_library, wasteful_driver], 'command': wasteful_driver}
  test(name, python, args: ['-B', files('test_@0@.py'.format(name)), zevalidate, zev_programs, more],
    depends: [zev_layer, zev_shim, zert_library, compiler_module], env: test_env, suite: 'zevalidate', timeout: 300)
endforeach

if not sanitized
  subdir('tsan')
endif
