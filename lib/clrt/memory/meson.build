clrt_memory_sources = files(
  'buffer.c',
  'buffer_commands.c',
  'call.c',
  'image.c',
  'image_commands.c',
  'map.c',
  'memory.c',
  'pointer.c',
  'sampler.c',
  'svm.c',
  'transfer.c',
  'usm.c',
)
