# The whole runtime as a guest. A locale with a decimal comma is made here, since few machines have one installed.
comma_locale = custom_target('comma-locale', output: 'comma',
  command: [find_program('localedef', required: false, disabler: true), '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'],
  build_by_default: false,
)

test('process',
  executable('guest-process', 'process.c', dependencies: [cl_test_dep, m_dep], link_with: device_test_support,
    include_directories: include_directories('../device'), c_args: '-DLOCALES="@0@"'.format(meson.current_build_dir())),
  depends: [clrt_parts, comma_locale], env: test_env, suite: 'guest', timeout: 120)

test('tools', system_python, args: files('test_tools.py'), suite: 'guest', kwargs: on_clrt)
