# What every command shares.
cli_dep = declare_dependency(
  link_with: static_library('hkcli', 'command.c', 'completion.c', 'lines.c', 'manual.c', 'number.c', 'text.c', 'tool.c',
    include_directories: lib_include,
    dependencies: m_dep,
    pic: true,
  ),
  include_directories: lib_include,
)

# These parts need a library that not every command does.
cli_device_dep = declare_dependency(
  link_with: static_library('hkcli-device', 'device.c', dependencies: [cli_dep, opencl_dep], build_by_default: false),
  dependencies: [cli_dep, opencl_dep],
)
cli_table_dep = declare_dependency(
  link_with: static_library('hkcli-table', 'table.c', dependencies: [cli_dep, csv_dep], build_by_default: false),
  dependencies: [cli_dep, csv_dep],
)

# Each command adds its name, and [its executable, its install tag], to get a manual page and a completion.
commands = {}
