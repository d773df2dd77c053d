cmocka_dep = dependency('cmocka', required: false, disabler: true)
if is_disabler(cmocka_dep)
  summary('those in C', 'needs libcmocka-dev', section: 'Tests left out')
endif
unit_dep = declare_dependency(include_directories: ['.', lib_include], dependencies: cmocka_dep)

python = find_program('python3')
# Debian's PyOpenCL and NumPy are installed for Debian's Python, which need not be the first in PATH.
system_python = find_program('/usr/bin/python3', required: false, disabler: true)
clinfo = find_program('clinfo', required: false, disabler: true)

sanitized = get_option('b_sanitize') != 'none'
own_malloc_args = [] # For a program that replaces malloc.
setup_env = environment()
if sanitized
  subdir('sanitizers')
endif

# A time limit is there to end a hang, so it leaves room for a busy machine.
add_test_setup('default', env: setup_env, timeout_multiplier: sanitized ? 16 : 4, is_default: true)

# Tests use this build's runtime and a kernel cache of their own.
test_env = environment({
  'OCL_ICD_VENDORS': meson.project_build_root() / 'vendors',
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
})

subdir('cli')
subdir('core')
subdir('fuzz')
if test_clrt
  test_env.set('CLANG', clang.full_path())
  on_clrt = {'env': test_env, 'depends': clrt_parts, 'timeout': 120} # The usual keywords of such a test.
  subdir('clrt')
  subdir('memory')
  subdir('compiler')
  subdir('device')
  subdir('builtins')
  subdir('math')
  subdir('subgroups')
  subdir('apps')
  subdir('vectorizer')
  subdir('guest')
  subdir('spirv')
endif
if test_zert
  subdir('zert')
endif
if build_kernel_runner
  subdir('kernel-runner')
endif
if build_clcheck and build_kernel_runner
  subdir('checks')
endif
if build_zevalidate
  subdir('zevalidate')
endif
if build_histogram
  subdir('histogram')
endif
subdir('docs')
