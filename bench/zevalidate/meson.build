executable('zevalidate-commands', 'commands.c', dependencies: [ze_loader_dep, core_base_dep])
