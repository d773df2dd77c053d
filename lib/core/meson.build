hwloc_dep = dependency('hwloc', version: '>= 2.1')

# What the compiler module needs too: it has no use for threads or hwloc.
core_base_sources = files('env.c', 'log.c', 'util.c')
core_base_dep = declare_dependency(
  link_with: static_library('hkbase', core_base_sources, include_directories: lib_include, pic: true),
  include_directories: lib_include,
  dependencies: threads_dep,
)

core_dep = declare_dependency(dependencies: core_base_dep)
