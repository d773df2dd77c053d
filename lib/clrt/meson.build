clrt_sources = files('info.c', 'object.c')
subdir('memory')
subdir('program')
clrt_sources += clrt_memory_sources

clrt_library = static_library('clrt', clrt_sources, dependencies: core_dep)
