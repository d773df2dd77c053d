core_tests = {}
foreach name : ['cgroup', 'dag', 'env', 'foreign', 'guest', 'order', 'placement', 'pool', 'registry', 'stack']
  core_tests += {name: executable('core-' + name, name + '.c',
    dependencies: [core_dep, unit_dep],
    link_args: name == 'guest' ? '-Wl,--wrap=pthread_create,--wrap=hwloc_topology_load,--wrap=hwloc_topology_set_components' : [],
  )}
  test(name, core_tests[name], suite: 'core', workdir: meson.current_source_dir(), timeout: 120)
endforeach

foreach threads : ['1', '9']
  foreach name : ['dag', 'pool']
    test('@0@-@1@-workers'.format(name, threads), core_tests[name], suite: 'core', env: {'HK_THREADS': threads}, timeout: 120)
  endforeach
endforeach

# Sanitizers do not mix, so a build that has its own runs only the tests above.
if not sanitized
  tsan = '-fsanitize=thread'
  core_tsan = static_library('hkcore-tsan', core_base_sources, core_sources,
    include_directories: lib_include, dependencies: [hwloc_dep, cmocka_dep], c_args: tsan)
  foreach name : ['dag', 'foreign', 'pool', 'registry']
    test(name + '-tsan',
      executable('core-@0@-tsan'.format(name), name + '.c', link_with: core_tsan,
        dependencies: [threads_dep, m_dep, unit_dep], c_args: tsan, link_args: tsan),
      suite: 'core', env: {'HK_THREADS': '3', 'TSAN_OPTIONS': 'halt_on_error=1'}, timeout: 120)
  endforeach
endif
