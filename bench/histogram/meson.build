# Each text becomes a string: kernels/pairs.cl is TEMPLATE_PAIRS.
templates = configuration_data()
foreach path : [
  'kernels/ascii.cl', 'kernels/batch.cl', 'kernels/count.cl', 'kernels/merge_alone.cl', 'kernels/merge_by_bin.cl',
  'kernels/pairs.cl', 'kernels/planes.cl', 'kernels/read.cl', 'kernels/spector.cl', 'kernels/tables.cl', 'report.css',
]
  text = fs.read(path).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  templates.set('TEMPLATE_' + fs.stem(path).to_upper(), '"' + text + '"')
endforeach
configure_file(output: 'templates.h', configuration: templates)

# All but main(), so that tests can link its parts.
histogram_libraries = [cli_device_dep, cli_table_dep, core_dep, jansson_dep, xxhash_dep]
histogram_dep = declare_dependency(
  link_with: static_library('hkhistogram',
    'chart.c', 'conditions.c', 'device.c', 'distribution.c', 'extended.c', 'files.c', 'input.c', 'known.c', 'lab.c',
    'options.c', 'page.c', 'progress.c', 'report.c', 'result.c', 'rows.c', 'search.c', 'selection.c', 'source.c',
    'space.c', 'spector.c', 'store.c', 'sweep.c', 't4.c', 'target.c', 'worker.c',
    c_args: '-DCL_USE_DEPRECATED_OPENCL_1_2_APIS',
    dependencies: histogram_libraries,
  ),
  include_directories: '.',
  dependencies: histogram_libraries,
)

# The run paths are where it looks for clrt.
histogram_sweep = executable('histogram-sweep', 'main.c',
  dependencies: histogram_dep,
  build_rpath: meson.project_build_root() / 'lib/clrt',
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
  install_tag: 'histogram',
)
commands += {'histogram-sweep': [histogram_sweep, 'histogram']}

# The command and what it loads at run time.
histogram_parts = build_clrt ? [histogram_sweep] + clrt_parts : [histogram_sweep]
alias_target('histogram', histogram_parts)

# What it is compared with. Neither is built unless it is named.
nvcc = find_program('nvcc', required: false)
if nvcc.found()
  custom_target('cub-histogram',
    input: 'compare/cub.cu',
    depend_files: 'compare/stdin.hpp',
    output: 'cub-histogram',
    command: [nvcc, '-O3', '-arch=native', '-o', '@OUTPUT@', '@INPUT@'],
  )
endif
opencv_dep = dependency('opencv4', include_type: 'system', required: false)
if opencv_dep.found()
  executable('opencv-histogram', 'compare/opencv.cpp', dependencies: opencv_dep, build_by_default: false)
endif
