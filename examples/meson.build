examples = []
foreach name : [
  'append',
  'batch-dates',
  'control',
  'drift',
  'history-deletes',
  'history-events',
  'history-full',
  'history-full-deletes',
  'history-incremental',
  'image',
  'job',
  'log',
  'minimal',
  'procedure',
  'queue',
  'reader',
  'related-tables',
  'replace',
  'subscription',
  'transform',
  'upsert',
  'verify',
  'views',
]
  examples += executable(name, name + '.c', dependencies: [incload_dep, threads_dep])
endforeach

examples += executable(
  'sync',
  'sync/describe.c', 'sync/flags.c', 'sync/load.c', 'sync/main.c', 'sync/report.c', 'sync/watch.c',
  dependencies: incload_dep,
)

if add_languages('cpp', native: false, required: false)
  executable('raii', 'raii.cpp', dependencies: incload_dep, override_options: 'cpp_std=c++17')
endif

# Like the suite, the check starts its own servers.
builds_tests = dependency('cunit', required: get_option('tests')).found()
if builds_tests and find_program('sqlite3', required: false).found()
  test(
    'examples', find_program('../tests/checks/examples'),
    args: meson.current_build_dir(),
    depends: examples,
    timeout: 0,
  )
endif
