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
llvm_archives += run_command(llvm_config, '--link-static', '--libfiles', 'x86codegen', 'passes', 'coverage',
  'frontenddriver', 'frontendhlsl', 'frontendopenmp', 'option', 'windowsdriver', 'plugins', 'linker', 'irreader',
  check: true).stdout().split()
llvm_static_dep = declare_dependency(
  dependencies: [llvm_headers_dep, zlib_dep, zstd_dep],
  link_args: llvm_archives,
)

# The part that the device links: cpu.h.
kc_cpu_dep = declare_dependency(
  link_with: static_library('kc-cpu', 'cpu_x86.c', dependencies: core_base_dep, pic: true),
  dependencies: core_base_dep,
)

subdir('builtins')
subdir('spirv')
subdir('checks')
subdir('counting')
subdir('vectorizer')

# The module carries the headers that every program includes, as string literals.
embedded_headers = configuration_data()
foreach name, path : {
  'KC_PRELUDE_TEXT': 'prelude.cl',
  'KC_INTEL_SUB_GROUPS_TEXT': 'intel_sub_groups.cl',
  'KC_CLANG_BASE_TEXT': clang_resource_dir / 'include/opencl-c-base.h',
}
  embedded_headers.set_quoted(name, fs.read(path).replace('\\', '\\\\').replace('\n', '\\n'))
endforeach
configure_file(output: 'embedded_headers.h', configuration: embedded_headers)

kc_sources = files(
  'apart.c',
  'arguments.c',
  'bitcode.c',
  'clang.cpp',
  'codegen.c',
  'compile.c',
  'containers.c',
  'dump.c',
  'emit.c',
  'gdb.c',
  'info.c',
  'job.c',
  'link.c',
  'lower_printf.c',
  'module.c',
  'opaque_types.c',
  'options.c',
  'spir.c',
  'survey.c',
  'target_x86.c',
  'translate.c',
  'variables.c',
)

kc_link_args = [
  '-B' + llvm_bindir, '-fuse-ld=lld', '-static-libstdc++', '-static-libgcc',
  '-Wl,--build-id,--gc-sections,--exclude-libs,ALL,-Bsymbolic,-z,pack-relative-relocs',
  '-Wl,--wrap=__cxa_atexit,--wrap=malloc,--wrap=strdup', # See module.c.
  '-Wl,--version-script,' + meson.current_source_dir() / 'module.map',
]
# LLVM's archives bring line tables that slow the link and stop Valgrind, in any application. A debug build keeps them.
if get_option('buildtype') not in ['debug', 'custom']
  kc_link_args += '-Wl,--strip-debug'
endif

compiler_module = shared_library('hetkit-compiler', kc_sources, kc_builtin_sources, kc_spirv_sources,
  kc_check_sources, kc_counting_sources, kc_vectorizer_sources,
  dependencies: [llvm_static_dep, core_base_dep, m_dep, dependency('libxxhash', static: true)],
  cpp_args: ['-fno-exceptions', '-fno-rtti', '-DNDEBUG', '-g0'],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: kc_link_args,
  link_depends: 'module.map',
  install: true,
  install_dir: get_option('libdir') / 'hetkit',
  install_tag: 'compiler',
)
