hwloc_dep = dependency('hwloc', version: '>= 2.8')

# What the compiler module needs too: it has no use for the pool or hwloc.
core_base_sources = files('env.c', 'log.c', 'stack.c', 'util.c')
core_base_dep = declare_dependency(
  link_with: static_library('hkbase', core_base_sources, include_directories: lib_include, pic: true),
  include_directories: lib_include,
  dependencies: threads_dep,
  # Threads, thread-exit handlers and fork handlers point into whatever links this, so it must never be unloaded.
  link_args: '-Wl,-z,nodelete',
)

core_sources = files(
  'cgroup.c',
  'cpus.c',
  'dag.c',
  'folders.c',
  'foreign.c',
  'lock.c',
  'loops.c',
  'order.c',
  'park.c',
  'placement.c',
  'registry.c',
  'seats.c',
  'tasks.c',
  'trace.c',
  'watchdog.c',
)
core_needs = [core_base_dep, hwloc_dep, m_dep]
core_dep = declare_dependency(
  link_with: static_library('hkcore', core_sources, dependencies: core_needs, pic: true),
  dependencies: core_needs,
)
