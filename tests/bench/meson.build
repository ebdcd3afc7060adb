# The programs of the benchmark. It is not a test: tests/bench/run starts it.
executable('array_copy', 'array_copy.c', dependencies: odbc_dep)
executable('host_rows', 'host_rows.c', dependencies: incload_dep)
executable('idle_runs', 'idle_runs.c', dependencies: incload_dep)
