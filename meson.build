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
cc.has_header('uthash.h', required: true)
fs = import('fs')

# For code that looks for another installed part: beside itself, and then where it was meant to be.
libdir_args = [
  '-DHK_LIBDIR="@0@"'.format(get_option('libdir')),
  '-DHK_FULL_LIBDIR="@0@"'.format(get_option('prefix') / get_option('libdir')),
]

# The commands that check kernels bring clrt with them.
want_clrt = get_option('clrt').allowed() or get_option('kernel-runner').enabled() or get_option('clcheck').enabled()
want_opencl = want_clrt or get_option('histogram').allowed()
want_level_zero = get_option('zert').allowed() or get_option('zevalidate').allowed()

# The runtimes and the layer link no loader, so headers are enough for them, and subprojects/ can fetch those.
opencl_dep = dependency('OpenCL', required: false)
ze_loader_dep = dependency('level-zero', required: false)
opencl_headers_dep = dependency('OpenCL-Headers', 'OpenCL', required: false, allow_fallback: want_opencl)
ze_headers_dep = dependency('level-zero-headers', 'level-zero', required: false, allow_fallback: want_level_zero)
foreach headers : [opencl_headers_dep, ze_headers_dep]
  add_project_dependencies(headers.as_system().partial_dependency(compile_args: true, includes: true), language: 'c')
endforeach

csv_dep = cc.find_library('csv', has_headers: 'csv.h', required: false)
jansson_dep = dependency('jansson', version: '>= 2.14', required: false)
libdw_dep = dependency('libdw', required: false)
spirv_headers_dep = dependency('SPIRV-Headers', required: false)
xxhash_dep = dependency('libxxhash', required: false)
zlib_dep = dependency('zlib', static: true, required: false)
zstd_dep = dependency('libzstd', static: true, required: false)
llvm_config = find_program('llvm-config-22', required: false)
if llvm_config.found()
  llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
  llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
endif

# What a component may need, by the name of its Debian package.
present = {
  'clang-22': llvm_config.found() and fs.exists(llvm_bindir / 'clang'),
  'clrt': want_clrt,
  'libclang-22-dev': llvm_config.found() and fs.exists(llvm_libdir / 'libclangCodeGen.a'),
  'libcsv-dev': csv_dep.found(),
  'libdw-dev': libdw_dep.found(),
  'libjansson-dev': jansson_dep.found(),
  'libxxhash-dev': xxhash_dep.found(),
  'libze-dev': ze_headers_dep.found(),
  'libzstd-dev': zstd_dep.found(),
  'lld-22': llvm_config.found() and fs.exists(llvm_bindir / 'ld.lld'),
  'llvm-22-dev': llvm_config.found() and fs.exists(llvm_libdir / 'libLLVMCore.a'),
  'ocl-icd-opencl-dev': opencl_dep.found(),
  'opencl-c-headers': opencl_headers_dep.found(),
  'spirv-headers': spirv_headers_dep.found(),
  'zlib1g-dev': zlib_dep.found(),
}
for_compiler = [
  'llvm-22-dev', 'libclang-22-dev', 'clang-22', 'lld-22', 'spirv-headers', 'libxxhash-dev', 'libzstd-dev', 'zlib1g-dev',
]
for_clrt = for_compiler + ['opencl-c-headers']
for_findings = ['libdw-dev', 'libjansson-dev']

# Each feature becomes a variable, such as build_kernel_runner, and a line of the summary.
foreach name, needs : {
  'clrt': for_clrt,
  'zert': for_compiler + ['libze-dev'],
  'zevalidate': for_findings + ['libze-dev', 'libcsv-dev'],
  'kernel-runner': ['clrt'] + for_clrt + for_findings + ['ocl-icd-opencl-dev'],
  'clcheck': ['clrt'] + for_clrt + for_findings,
  'histogram': ['ocl-icd-opencl-dev', 'opencl-c-headers', 'libcsv-dev', 'libjansson-dev', 'libxxhash-dev'],
}
  missing = []
  foreach need : needs
    missing += present[need] ? [] : [need]
  endforeach
  lack = 'needs ' + ', '.join(missing)
  if get_option(name).enabled() and missing != []
    error(name, lack)
  endif
  wanted = name == 'clrt' ? want_clrt : get_option(name).allowed()
  built = wanted and missing == []
  set_variable('build_' + name.underscorify(), built)
  reason = wanted ? lack : 'disabled'
  summary(name, built ? true : [false, reason], section: 'Components', bool_yn: true, list_sep: ': ')
endforeach

subdir('lib/core')
subdir('lib/cli')
if build_zevalidate or build_kernel_runner or build_clcheck
  subdir('lib/findings')
endif
if build_clrt or build_zert
  subdir('lib/compiler')
  subdir('lib/device')
endif
if build_zert
  subdir('lib/zert')
endif
if build_clrt
  subdir('lib/clrt')
  subdir('vendors')
endif
if build_kernel_runner or build_clcheck
  subdir('lib/check')
  subdir('lib/sim')
endif
if build_clcheck
  subdir('tools/clcheck')
endif
if build_kernel_runner
  subdir('tools/kernel-runner')
endif
if build_zevalidate
  subdir('lib/zevalidate')
  subdir('tools/zevalidate')
endif
if build_histogram
  subdir('bench/histogram')
endif
subdir('manuals')

if not get_option('tests')
  subdir_done()
endif

# Tests, benchmarks and examples are applications, so they reach a runtime through its loader.
test_clrt = build_clrt and opencl_dep.found()
test_zert = build_zert and ze_loader_dep.found()
if test_clrt
  subdir('bench/runtime')
  subdir('bench/outside')
elif build_clrt
  summary('clrt', 'needs ocl-icd-opencl-dev', section: 'Tests left out')
endif
if test_zert
  subdir('examples/level-zero')
elif build_zert
  summary('zert', 'needs libze-dev', section: 'Tests left out')
endif
if build_zevalidate and ze_loader_dep.found()
  subdir('bench/zevalidate')
endif
subdir('tests')
