zev_kinds_source = files('kinds.c')
zev_sources = zev_kinds_source + files(
  'balance.c', 'caller.c', 'clock.c', 'cycle.c', 'deadlock.c', 'event.c', 'fifo.c', 'hang.c', 'hook.c',
  'hooks_commands.c', 'hooks_host.c', 'hooks_objects.c', 'hooks_plain.c', 'kernel.c', 'layer.c', 'lifetime.c',
  'list.c', 'lookahead.c', 'memory.c', 'object.c', 'potential.c', 'settings.c', 'stream.c', 'tracker.c', 'uses.c',
)
zev_shim_source = files('shim.c')
zev_link_args = ['-Wl,-Bsymbolic', '-Wl,-z,start-stop-visibility=hidden', '-static-libgcc']

# The loader knows its layers by fixed names, so ours lies where only the shim finds it.
zev_directory = get_option('libdir') / 'hetkit/zevalidate'
zev_layer = shared_library('ze_validation_layer', zev_sources,
  soversion: '1',
  dependencies: findings_dep,
  link_args: zev_link_args,
  install: true,
  install_dir: zev_directory,
  install_tag: 'zevalidate',
)
zev_shim = shared_module('zevalidate-shim', zev_shim_source,
  install: true,
  install_dir: zev_directory,
  install_tag: 'zevalidate',
)
