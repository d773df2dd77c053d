subdir('library')

# The library is optimised now, and vectorized across work-items only once it is part of a kernel.
compile_library = generator(clang,
  output: '@BASENAME@.bc',
  depfile: '@BASENAME@.d',
  arguments: [
    '--target=spir64', '-cl-std=CL3.0', '-cl-no-stdinc', '-Xclang', '-finclude-default-header',
    '-O2', '-ffp-contract=off', '-fno-vectorize', '-fno-slp-vectorize', '-fno-ident',
    '-Wall', '-Wextra', get_option('werror') ? '-Werror' : '-Wno-error',
    '-I', meson.project_source_root() / 'lib', '-MD', '-MF', '@DEPFILE@',
    '-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@',
  ],
)

pack_library = executable('pack-library', 'pack.c', 'signature.c',
  include_directories: lib_include,
  dependencies: llvm_shared_dep,
)

library_archive = custom_target('library-archive',
  input: compile_library.process(kc_library_sources, preserve_path_from: meson.current_source_dir()),
  output: 'archive.c',
  command: [pack_library, '@INPUT@'],
  capture: true,
)

kc_builtin_sources = [library_archive] + files(
  'builtins.c',
  'call.c',
  'derive.c',
  'emitters/atomic.c',
  'emitters/conversion.c',
  'emitters/emitter.c',
  'emitters/floating.c',
  'emitters/integer.c',
  'emitters/relational.c',
  'emitters/transfer.c',
  'emitters/work_item.c',
  'library.c',
  'signature.c',
)
