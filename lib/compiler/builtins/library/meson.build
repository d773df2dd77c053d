kc_library_sources = files(
  'address_space.cl',
  'dot_product.cl',
  'fence.cl',
  'geometric.cl',
  'sampler.cl',
  'work_group.cl',
  'work_item.cl',
)

subdir('image')
subdir('math')
subdir('sub_group')
