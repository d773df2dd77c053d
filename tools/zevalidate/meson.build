zevalidate = executable('zevalidate',
  'diff.c', 'main.c', 'number.c', 'options.c', 'plots.c', 'record.c', 'report.c', 'rows.c', 'run.c', zev_kinds_source,
  dependencies: [findings_dep, csv_dep, m_dep],
  install: true,
  install_tag: 'zevalidate',
)
commands += {'zevalidate': [zevalidate, 'zevalidate']}
