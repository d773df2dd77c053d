kc_library_sources += files(
  'arithmetic.cl',
  'bitwise.cl',
  'block.cl',
  'combine.cl',
  'operation.cl',
  'query.cl',
  'shuffle.cl',
  'vote.cl',
)
