examples = []
foreach name : [
  'append',
  'batch-dates',
  'history-deletes',
  'history-events',
  'history-full',
  'history-full-deletes',
  'history-incremental',
  'replace',
  'sync',
  'upsert',
]
  examples += executable(name, name + '.c', dependencies: incload_dep)
endforeach

if find_program('sqlite3', required: false).found()
  test(
    'examples', find_program('../tests/checks/examples'),
    args: meson.current_build_dir(),
    depends: examples,
    timeout: 0,
  )
endif
