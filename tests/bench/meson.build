# The programs of the benchmarks. They are not tests: the scripts in this folder start them.
executable('array_copy', 'array_copy.c', dependencies: odbc_dep)
executable('idle_runs', 'idle_runs.c', dependencies: incload_dep)
executable('row_digest', 'row_digest.c', dependencies: dependency('libxxhash'))

# These take the flags of examples/sync.
sync_folder = '../../examples/sync'
sync_parts = static_library(
  'sync_parts',
  sync_folder / 'describe.c', sync_folder / 'flags.c', sync_folder / 'load.c',
  sync_folder / 'report.c', sync_folder / 'watch.c',
  dependencies: incload_dep,
)
foreach name : ['host_rows', 'stepwise']
  executable(
    name, name + '.c',
    include_directories: sync_folder, link_with: sync_parts, dependencies: incload_dep,
  )
endforeach
