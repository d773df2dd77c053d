cpp = meson.get_compiler('cpp')

llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_includedir = run_command(llvm_config, '--includedir', check: true).stdout().strip()
clang = find_program(llvm_bindir / 'clang')
clang_resource_dir = run_command(clang, '-print-resource-dir', check: true).stdout().strip()

llvm_headers_dep = declare_dependency(compile_args: ['-isystem', llvm_includedir])

# For build-time tools and tests, which own their process.
llvm_shared_dep = declare_dependency(
  dependencies: llvm_headers_dep,
  link_args: run_command(llvm_config, '--link-shared', '--libfiles', check: true).stdout().split(),
)

# For the module, which must not meet another LLVM in the application's process.
llvm_archives = []
foreach name : ['CodeGen', 'Frontend', 'Driver', 'Options', 'Parse', 'Serialization', 'Sema', 'APINotes', 'Analysis',
                'AnalysisLifetimeSafety', 'ASTMatchers', 'Edit', 'AST', 'Lex', 'Basic', 'Support']
  llvm_archives += llvm_libdir / 'libclang@0@.a'.format(name)
endforeach
llvm_archives += run_command(llvm_config, '--link-static', '--libfiles', 'x86codegen', 'x86asmparser', 'passes',
  'coverage', 'frontenddriver', 'frontendhlsl', 'frontendopenmp', 'lto', 'option', 'windowsdriver', 'plugins',
  'linker', 'irreader', check: true).stdout().split()
llvm_static_dep = declare_dependency(
  dependencies: [llvm_headers_dep, dependency('zlib', static: true), dependency('libzstd', static: true)],
  link_args: llvm_archives,
)

# The part that the device links: cpu.h.
kc_cpu_dep = declare_dependency(
  include_directories: lib_include,
  link_with: static_library('kc-cpu', 'cpu_x86.c', include_directories: lib_include, pic: true),
)

subdir('builtins')
subdir('vectorizer')
