# All but main(), so that tests can link its parts.
zev_command_libraries = [findings_dep, cli_table_dep, m_dep]
zev_command_dep = declare_dependency(
  link_with: static_library('hkzevalidate',
    'diff.c', 'options.c', 'plots.c', 'record.c', 'report.c', 'rows.c', 'run.c', zev_kinds_source,
    dependencies: zev_command_libraries,
  ),
  include_directories: '.',
  dependencies: zev_command_libraries,
)

zevalidate = executable('zevalidate', 'main.c',
  dependencies: zev_command_dep,
  install: true,
  install_tag: 'zevalidate',
)
commands += {'zevalidate': [zevalidate, 'zevalidate']}
