zert_sources = files(
  'build_log.c', 'command.c', 'context.c', 'copy.c', 'device.c', 'dispatch.c', 'driver.c', 'event.c', 'event_calls.c',
  'image.c', 'kernel.c', 'launch.c', 'link.c', 'list.c', 'memory.c', 'module.c', 'object.c', 'queue.c', 'step.c',
  'stream.c', 'sync_commands.c', 'virtual.c',
)

# The major and minor version take a byte each, and the patch level two.
parts = meson.project_version().split('.')
zert_version_number = (parts[0].to_int() * 256 + parts[1].to_int()) * 65536 + parts[2].to_int()

zert_library = shared_library('zert', zert_sources,
  c_args: '-DZERT_VERSION_NUMBER=@0@'.format(zert_version_number),
  dependencies: device_dep,
  link_args: ['-Wl,-z,now', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  soversion: '1',
  install: true,
  install_tag: 'zert',
)
meson.add_devenv({'ZE_ENABLE_ALT_DRIVERS': zert_library.full_path()})
