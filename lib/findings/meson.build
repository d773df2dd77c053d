# What checkers share, kept out of lib/core so that the runtimes need neither libdw nor Jansson.
findings_sources = files('finding.c', 'journal.c', 'leaks.c', 'source.c', 'suppress.c')
findings_needs = [cli_dep, core_dep, jansson_dep, libdw_dep]
findings_dep = declare_dependency(
  link_with: static_library('hkfindings', findings_sources, 'child.c', 'launch.c', 'sarif.c',
    c_args: libdir_args,
    dependencies: findings_needs,
    pic: true,
  ),
  dependencies: findings_needs,
)
