# What the other tests need in a build with AddressSanitizer or ThreadSanitizer.
under_thread = get_option('b_sanitize') == 'thread'

skips = {
  'llvm_is_neither_exported_nor_shared': 'the sanitizer brings the shared libstdc++',
  'test_memory_is_flat_in_a_steady_loop': 'the memory of the sanitizer grows',
  'too_little_stack_is_an_error_and_enough_fits_any_kernel': 'instrumented frames are larger',
  'workers_inherit_nothing_and_the_caller_keeps_everything': 'the sanitizer sets the signal mask of a new thread',
}
if under_thread
  skips += {
    'a_child_forked_during_a_build_can_build': 'the sanitizer does not support a fork while another thread is busy',
    'an_idle_pool_neither_runs_nor_wakes': 'the sanitizer has a thread that wakes',
    'test_a_destroy_that_grows_memory_is_flagged': 'shadow memory adds to the growth',
    'test_a_timeout_ends_a_kernel_that_spins': 'the sanitizer does not know the thread of a SIGEV_THREAD timer',
  }
else
  skips += {
    'a_fatal_error_in_llvm_fails_only_its_job': 'LLVM cannot be unwound, so its objects leak',
    'exhaustion_in_llvm_fails_only_its_job': 'LLVM cannot be unwound, so its objects leak',
  }
endif
foreach name, reason : skips
  setup_env.set('SKIP_' + name, reason)
endforeach

# Children may be forked by a threaded parent and start threads, tests preload libraries, and some ask for too much.
options_of_program = 'include_if_exists="@0@/%b.options"'.format(meson.current_build_dir())
foreign_leaks = 'suppressions="@0@/hwloc.supp"'.format(meson.current_source_dir())
foreach variable, options : {
  'ASAN_OPTIONS': ['allocator_may_return_null=1', 'verify_asan_link_order=0', options_of_program],
  # Without root regions, an object of the registry leaks unless it is released.
  'LSAN_OPTIONS': ['use_root_regions=0', foreign_leaks, 'print_suppressions=0', options_of_program],
  'TSAN_OPTIONS': ['allocator_may_return_null=1', 'die_after_fork=0', 'atexit_sleep_ms=0', options_of_program],
  'UBSAN_OPTIONS': ['halt_on_error=1', 'print_stacktrace=1', 'print_summary=1'],
}
  setup_env.prepend(variable, options, separator: ':')
endforeach

foreach program, options : {
  'python': 'detect_leaks=0', # It is not ours.
  'guest-process': 'detect_leaks=0', # It exits during a compile, after a fork, and with no file descriptor left.
  'kernel-runner': 'handle_segv=0', # It reports a kernel's crash itself.
  # These leave objects alive on purpose, or the library that they run under remembers some.
  'application': 'use_root_regions=1',
  'raced': 'use_root_regions=1',
  'saxpy': 'use_root_regions=1',
  'zevalidate-programs': 'use_root_regions=1 quarantine_size_mb=4', # Larger blocks must be unmapped when freed.
}
  configure_file(input: 'options.in', output: program + '.options', configuration: {'options': options})
endforeach

unit_dep = declare_dependency(
  link_with: static_library('sanitizer-skips', 'skips.c', dependencies: unit_dep),
  link_args: '-Wl,--wrap=_cmocka_run_group_tests',
  dependencies: unit_dep,
)

# Such a malloc is called before the sanitizer has started, and must allocate from the sanitizer's heap.
own_malloc_args = ['-fno-sanitize=all']
foreach name : ['malloc', 'calloc', 'realloc']
  own_malloc_args += '-D__libc_@0@=__interceptor_@0@'.format(name)
endforeach

# A program can load an instrumented library only if it started with the sanitizer's runtime.
system_python = executable('python', 'python.c',
  dependencies: dependency('python3-embed', required: false, disabler: true))

runtime = under_thread ? 'libtsan.so' : 'libasan.so'
runtime_path = run_command(cc.cmd_array(), '-print-file-name=' + runtime, check: true).stdout().strip()
if clinfo.found()
  clinfo = find_program(configure_file(input: 'clinfo.in', output: 'clinfo', configuration: {
    'clinfo': clinfo.full_path(), 'runtime': runtime_path, 'suppressions': meson.current_source_dir() / 'clinfo.supp',
  }))
endif
setup_env.prepend('PATH', meson.current_build_dir())
