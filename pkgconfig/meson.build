# The static library is linked with the shared forms of what it needs. With Requires.private,
# `pkg-config --static` would also name their own dependencies, which Debian does not ship for libpq.
private_flags = []
foreach name, needed : {
  'odbc': odbc_dep,
  'odbcinst': dependency('odbcinst'),
  'xxhash': dependency('libxxhash'),
  'pq': libpq_dep,
  'sqlite3': sqlite_dep,
}
  if needed.found()
    folder = needed.get_variable(pkgconfig: 'libdir', configtool: 'libdir', default_value: '')
    if folder != '' and '-L' + folder not in private_flags
      private_flags += '-L' + folder
    endif
    private_flags += '-l' + name
  endif
endforeach

configure_file(
  input: 'incload.pc.in',
  output: 'incload.pc',
  configuration: {
    'prefix': get_option('prefix'),
    'includedir': '${prefix}' / get_option('includedir'),
    'libdir': '${prefix}' / get_option('libdir'),
    'version': meson.project_version(),
    'private': ' '.join(private_flags + ['-pthread', '-lm']),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)
