build_facts = configuration_data()
build_facts.set_quoted('PROJECT_VERSION', meson.project_version())
build_facts.set_quoted('SOURCE_ROOT', meson.project_source_root())
build_facts.set_quoted('SHARED_LIBRARY', libincload.get_shared_lib().full_path())
build_facts.set10('HAVE_LIBPQ', libpq_dep.found())
build_facts.set10('SANITIZED', get_option('b_sanitize') != 'none')

suite = executable(
  'suite',
  configure_file(output: 'build.h', configuration: build_facts),
  'main.c',
  'support/calls.c',
  'support/database.c',
  'support/dated.c',
  'support/engine.c',
  'support/fixture.c',
  'support/model.c',
  'support/route.c',
  'support/rows.c',
  'support/runner.c',
  'support/scenario.c',
  'support/shorthand.c',
  'support/steps.c',
  'support/text.c',
  'suites/audits.c',
  'suites/bad_input.c',
  'suites/bad_times.c',
  'suites/batches.c',
  'suites/connections.c',
  'suites/crashes.c',
  'suites/deletes.c',
  'suites/digests.c',
  'suites/history.c',
  'suites/intervals.c',
  'suites/lanes.c',
  'suites/lost_rows.c',
  'suites/names.c',
  'suites/partitions.c',
  'suites/project.c',
  'suites/properties.c',
  'suites/runs.c',
  'suites/samples.c',
  'suites/sources.c',
  'suites/state.c',
  'suites/strategies.c',
  'suites/takeovers.c',
  'suites/targets.c',
  'suites/values.c',
  'suites/watermarks.c',
  'suites/windows.c',
  c_args: '-D_XOPEN_SOURCE=700',
  dependencies: [incload_dep, odbc_dep, cunit_dep],
)

test(
  'suite', find_program('with-servers'),
  args: suite,
  depends: libincload.get_shared_lib(),
  timeout: 0,
)

subdir('bench')
