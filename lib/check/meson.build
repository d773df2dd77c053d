# The run-time side of the kernel checks. It is linked into tools, so that clrt itself stays small.
check_needs = [findings_dep, device_dep, xxhash_dep]
check_dep = declare_dependency(
  link_with: static_library('hkcheck',
    'check.c', 'copies.c', 'counts.c', 'faults.c', 'flags.c', 'launch.c', 'maps.c', 'memory.c', 'pixels.c',
    'pointers.c', 'races.c', 'report.c', 'spans.c', 'watches.c',
    dependencies: check_needs,
    pic: true,
  ),
  dependencies: check_needs,
)
