wrapped = [
  'malloc', 'calloc', 'realloc', 'strdup', 'strndup', 'asprintf', '__asprintf_chk', 'vasprintf',
  '__vasprintf_chk', 'free', 'pthread_create', 'pthread_join', 'fdopen', 'fclose',
  'SQLAllocHandle', 'SQLBindCol', 'SQLBindParameter', 'SQLColAttribute', 'SQLDescribeCol',
  'SQLDriverConnect', 'SQLEndTran', 'SQLExecDirect', 'SQLExecute', 'SQLFetch', 'SQLFreeHandle',
  'SQLGetConnectAttr', 'SQLGetData', 'SQLGetDiagRec', 'SQLGetInfo', 'SQLGetTypeInfo',
  'SQLNumResultCols', 'SQLPrepare', 'SQLPrimaryKeys', 'SQLRowCount', 'SQLSetConnectAttr',
  'SQLSetEnvAttr', 'SQLSetStmtAttr', 'SQLTables',
  'PQclear', 'PQconnectdbParams', 'PQexec', 'PQfinish', 'PQfreeCancel', 'PQfreemem', 'PQgetCancel',
  'PQgetCopyData', 'PQgetResult', 'PQputCopyData', 'PQputCopyEnd',
  'sqlite3_bind_blob64', 'sqlite3_bind_double', 'sqlite3_bind_int64', 'sqlite3_bind_null',
  'sqlite3_bind_text64', 'sqlite3_errcode', 'sqlite3_errmsg', 'sqlite3_finalize',
  'sqlite3_prepare_v2', 'sqlite3_step', 'sqlite3_value_blob', 'sqlite3_value_text',
]
wrap_args = []
foreach name : wrapped
  wrap_args += '-Wl,--wrap=' + name
endforeach

# Linking the library by itself first leaves the tests' own calls as they are.
wrapped_library = custom_target(
  input: libincload.get_static_lib(),
  output: 'wrapped_library.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', wrap_args, '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)

fault_sources = files(
  'faults.c', 'inbox.c', 'main.c', 'places.c', 'points.c', 'quotas.c', 'servers.c', 'sweeps.c',
  'trial.c', 'workloads.c', 'wrapped_libc.c', 'wrapped_odbc.c',
)
if libpq_dep.found()
  fault_sources += files('wrapped_libpq.c')
endif
if sqlite_dep.found()
  fault_sources += files('wrapped_sqlite.c')
endif
foreach name : [
  'administration', 'calls', 'changes', 'database', 'engine', 'fixture', 'host',
  'processes', 'publishing', 'queue', 'route', 'rows', 'runner', 'scenario', 'shorthand', 'steps',
  'text',
]
  fault_sources += files('../support' / name + '.c')
endforeach

faults = executable(
  'faults', fault_sources, wrapped_library,
  c_args: '-D_GNU_SOURCE',
  include_directories: [public_include, include_directories('..')],
  dependencies: [
    odbc_dep, dependency('odbcinst'), dependency('libxxhash'), libpq_dep, sqlite_dep, threads_dep,
    cunit_dep, cc.find_library('m', required: false),
  ],
)

test('faults', find_program('../with-servers'), args: faults, timeout: 0)
