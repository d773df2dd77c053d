# scripts/fuzz makes a build for libFuzzer. In any other, driver.c gives each target a short, repeatable run.
for_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_dep = declare_dependency(
  link_with: static_library('fuzz', 'fuzz.c', include_directories: lib_include),
  include_directories: lib_include,
)
fuzz_engine_dep = for_libfuzzer ? declare_dependency(link_args: '-fsanitize=fuzzer') : declare_dependency(
  link_whole: static_library('fuzz-driver', 'driver.c', dependencies: fuzz_dep),
)

# For each target: what it links, its seeds, and how often the short run changes each of them.
fuzz_targets = {}

if build_clrt
  stored_dep = declare_dependency(
    link_with: static_library('fuzz-stored', 'stored.c', dependencies: device_dep),
    link_args: '-Wl,--wrap=dev_compiler_identify,--wrap=dev_compiler_load',
    dependencies: device_dep,
  )
  stored = custom_target('stored-seeds',
    input: 'seeds/program.cl',
    output: ['program.bin', 'program.entry', 'kernel.entry', 'kernel.elf', 'variables.elf', 'debug.elf'],
    command: [executable('make-seeds', 'make_seeds.c', dependencies: [fuzz_dep, device_dep]), '@INPUT@', '@OUTPUT@'],
    depends: compiler_module,
    env: {'HK_CACHE': '1'},
  )
  no_files_dep = declare_dependency(link_args: '-Wl,--wrap=dev_file_read')
  fuzz_targets += {
    'binary': [stored_dep, stored[0], 10000],
    'cache': [[stored_dep, no_files_dep], [stored[1], stored[2]], 3000],
    'loader': [stored_dep, [stored[3], stored[4], stored[5]], 3000],
    'printf': [device_dep, files('seeds/scalars.printf', 'seeds/vectors.printf'), 1000],
    'spirv': [device_dep, [], 0], # tests/spirv runs it on each of its modules.
  }
endif
if build_kernel_runner
  sim_seeds = files('seeds/words.sim')
  foreach name : ['fmt_hex', 'fmt_scalar_types', 'fmt_vectors_structs', 'saved_bom_crlf', 'saved_short_forms']
    sim_seeds += files('../kernel-runner/cases/@0@.sim'.format(name))
  endforeach
  fuzz_targets += {
    'sim': [runner_dep, sim_seeds, 100],
    'npy': [runner_dep, files('seeds/matrix.npy', 'seeds/complex.npy'), 500],
  }
endif
if build_zevalidate
  fuzz_targets += {
    'suppressions': [zev_command_dep, files('seeds/rules.supp'), 1000],
    'tracker': [zev_command_dep, files('seeds/tracker.csv', 'seeds/tracker_saved.csv'), 500],
  }
endif
if build_histogram
  fuzz_targets += {'sweep': [histogram_dep, files('seeds/spector.sweep', 'seeds/extended.sweep'), 100]}
endif

fuzzers = {}
foreach name, target : fuzz_targets
  fuzzer = executable('fuzz-' + name, name + '.c', dependencies: [fuzz_engine_dep, fuzz_dep, target[0]])
  fuzzers += {name: fuzzer}
  alias_target('fuzzer-' + name, fuzzer, name == 'spirv' ? compiler_module : [])
  if target[2] > 0 and not for_libfuzzer
    test(name, fuzzer, args: [target[2].to_string(), target[1]], suite: ['fuzz', name])
  endif
endforeach
