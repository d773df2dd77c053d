clrt_sources = files(
  'absent.c', 'command.c', 'command_buffer.c', 'command_buffer_record.c', 'context.c', 'device.c', 'device_info.c',
  'dispatch.c', 'error.c', 'event.c', 'event_callback.c', 'info.c', 'object.c', 'partition.c', 'platform.c',
  'queue.c', 'trace.c', 'work.c',
)
subdir('memory')
subdir('program')

# Binding lazily would use kilobytes of the application's stack, which may be nearly spent.
clrt_link_args = ['-Wl,-z,now', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']
clrt_library = shared_library('clrt', clrt_sources, clrt_memory_sources,
  dependencies: device_dep,
  link_args: clrt_link_args,
  link_depends: 'exports.map',
  install: true,
  install_tag: 'clrt',
)

# What a program loads at run time.
clrt_parts = [clrt_library, compiler_module]

clrt_icd_template = files('clrt.icd.in')
configure_file(
  input: clrt_icd_template,
  output: 'clrt.icd',
  configuration: {'library': get_option('prefix') / get_option('libdir') / 'libclrt.so'},
  install_dir: (get_option('prefix') in ['/usr', '/usr/local'] ? '/etc' : 'etc') / 'OpenCL/vendors',
  install_tag: 'clrt',
)
