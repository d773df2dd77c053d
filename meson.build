project('hetkit', 'c', 'cpp',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
foreach compiler : [cc, meson.get_compiler('cpp')]
  if compiler.get_id() == 'gcc' and compiler.version().version_compare('< 16')
    error('hetkit needs GCC 16 or later, and this is', compiler.version())
  endif
endforeach

# Debian 12's Meson knows neither standard by name.
add_project_arguments('-std=c++23', language: 'cpp')
add_project_arguments('-std=gnu23', '-D_GNU_SOURCE', '-DCL_TARGET_OPENCL_VERSION=300',
  '-DHK_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
  language: 'c')

# Headers are named from lib/, as in "core/pool.h".
lib_include = include_directories('lib')
threads_dep = dependency('threads')
m_dep = cc.find_library('m')
xxhash_dep = dependency('libxxhash')

want_runner = get_option('kernel-runner')
want_clcheck = get_option('clcheck')
need_checks = want_runner.enabled() or want_clcheck.enabled()
want_zert = get_option('zert')
llvm_config = find_program('llvm-config-22',
  required: get_option('clrt').enabled() or need_checks or want_zert.enabled())
build_clrt = llvm_config.found() and (get_option('clrt').allowed() or need_checks)

# The driver and the layer link nothing of the loader's.
want_zevalidate = get_option('zevalidate')
ze_loader_dep = dependency('level-zero', required: want_zert.enabled() or want_zevalidate.enabled())
ze_headers_dep = ze_loader_dep.partial_dependency(compile_args: true)
build_zert = llvm_config.found() and ze_loader_dep.found() and want_zert.allowed()

want_histogram = get_option('histogram')
need_formats = want_zevalidate.enabled() or want_histogram.enabled()
need_findings = want_zevalidate.enabled() or need_checks
opencl_dep = dependency('OpenCL', required: want_runner.enabled() or want_histogram.enabled())
jansson_dep = dependency('jansson', version: '>= 2.14', required: need_formats or need_findings)
libdw_dep = dependency('libdw', required: need_findings)
csv_dep = cc.find_library('csv', has_headers: 'csv.h', required: need_formats)
build_findings = jansson_dep.found() and libdw_dep.found()
build_runner = build_clrt and build_findings and opencl_dep.found() and want_runner.allowed()
build_clcheck = build_clrt and build_findings and want_clcheck.allowed()
build_zevalidate = build_findings and ze_loader_dep.found() and csv_dep.found() and want_zevalidate.allowed()
build_histogram = opencl_dep.found() and jansson_dep.found() and csv_dep.found() and want_histogram.allowed()

subdir('lib/core')
subdir('lib/cli')
if build_findings
  subdir('lib/findings')
endif
if build_clrt or build_zert
  subdir('lib/compiler')
  subdir('lib/device')
endif
if build_zert
  subdir('lib/zert')
  subdir('examples/level-zero')
endif
if build_clrt
  subdir('lib/clrt')
  subdir('vendors')
  subdir('bench/runtime')
  subdir('bench/outside')
endif
if build_clrt and build_findings
  subdir('lib/check')
  subdir('lib/sim')
endif
if build_clcheck
  subdir('tools/clcheck')
endif
if build_runner
  subdir('tools/kernel-runner')
endif
if build_zevalidate
  subdir('lib/zevalidate')
  subdir('tools/zevalidate')
  subdir('bench/zevalidate')
endif
if build_histogram
  subdir('bench/histogram')
endif
subdir('manuals')
subdir('tests')

summary({
  'clrt': build_clrt,
  'zert': build_zert,
  'zevalidate': build_zevalidate,
  'kernel-runner': build_runner,
  'clcheck': build_clcheck,
  'histogram': build_histogram,
}, section: 'Components', bool_yn: true)
