examples = []
foreach name : [
  'append',
  'batch-dates',
  'history-deletes',
  'history-events',
  'history-full',
  'history-full-deletes',
  'history-incremental',
  'image',
  'job',
  'log',
  'related-tables',
  'replace',
  'subscription',
  'sync',
  'upsert',
]
  examples += executable(name, name + '.c', dependencies: incload_dep)
endforeach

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
