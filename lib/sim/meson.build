# What the reader of .sim files and their writer both know.
sim_dep = declare_dependency(
  link_with: static_library('hksim', 'terms.c', 'types.c', 'write.c', dependencies: [cli_dep, m_dep], pic: true),
  dependencies: cli_dep,
)
