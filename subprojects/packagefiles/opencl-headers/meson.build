project('opencl-headers')

opencl_headers_dep = declare_dependency(include_directories: '.')
