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
if get_option('examples')
  subdir('examples')
endif

cunit_dep = dependency('cunit', required: get_option('tests'))
if cunit_dep.found()
  subdir('tests')
endif
