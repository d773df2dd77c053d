project('level-zero-headers')

subdir('level_zero')
level_zero_headers_dep = declare_dependency(include_directories: '.')
