kc_check_sources = files(
  'bounds.c',
  'build.c',
  'checks.c',
  'components.c',
  'counts.c',
  'flatten.c',
  'group.c',
  'images.c',
  'pointee.c',
  'races.c',
  'table.c',
  'unset.c',
)
