memory_data = static_library('memory-data', 'data.c')
memory_support = static_library('memory-support', 'memory_support.c', dependencies: cl_test_dep)

test('memory-device',
  executable('memory-device', 'device.c', link_with: memory_data, dependencies: [device_dep, unit_dep]),
  suite: 'memory')

foreach name : ['buffers', 'images', 'image_kernels', 'pointers']
  test('memory-' + name,
    executable('memory-' + name, name + '.c',
      link_with: [memory_support, memory_data], dependencies: [cl_test_dep, m_dep]),
    suite: 'memory', kwargs: on_clrt)
endforeach
