project(
  'libincload', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'default_library=both'],
)

cc = meson.get_compiler('c')
odbc_dep = dependency('odbc')
threads_dep = dependency('threads')
libpq_dep = dependency('libpq', required: get_option('libpq'))
sqlite_dep = dependency('sqlite3', required: get_option('sqlite'))
public_include = include_directories('include')

subdir('include/incload')
subdir('src')
subdir('pkgconfig')
if get_option('examples') and not meson.is_subproject()
  subdir('examples')
endif

tests = get_option('tests').disable_auto_if(meson.is_subproject()).require(
  get_option('default_library') == 'both',
  error_message: 'the tests need the shared and the static library',
)
cunit_dep = dependency('cunit', required: tests)
if cunit_dep.found()
  subdir('tests')
endif
