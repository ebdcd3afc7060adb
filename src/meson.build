sources = files(
  'base/block.c', 'base/buffer.c', 'base/clock.c', 'base/column.c', 'base/context.c',
  'base/convert.c', 'base/digest.c', 'base/double.c', 'base/error.c', 'base/file.c',
  'base/moment.c', 'base/name.c', 'base/number.c', 'base/object.c', 'base/template.c',
  'base/thread.c', 'base/type.c',
  'odbc/catalog.c', 'odbc/connection.c', 'odbc/diagnostics.c', 'odbc/halt.c', 'odbc/keywords.c',
  'odbc/parameters.c', 'odbc/reader.c', 'odbc/statement.c',
  'dialect/catalog.c', 'dialect/generic.c', 'dialect/mysql.c', 'dialect/mysql_changes.c',
  'dialect/mysql_driver.c', 'dialect/mysql_server.c', 'dialect/mysql_spider.c',
  'dialect/postgres.c', 'dialect/postgres_changes.c', 'dialect/postgres_citus.c',
  'dialect/postgres_driver.c', 'dialect/postgres_log.c', 'dialect/registry.c', 'dialect/session.c',
  'dialect/sqlite.c', 'dialect/sqlite_changes.c', 'dialect/sqlite_driver.c', 'dialect/standard.c',
  'dialect/unknown_driver.c',
  'db/adopt.c', 'db/connect.c', 'db/db.c', 'db/ddl.c', 'db/pages.c', 'db/ranges.c',
  'db/references.c', 'db/refusal.c', 'db/spans.c', 'db/stream.c', 'db/tables.c', 'db/tally.c',
  'db/transaction.c', 'db/widen.c',
  'state/digests.c', 'state/layout.c', 'state/log.c', 'state/rejects.c', 'state/schema.c',
  'state/state.c', 'state/store.c',
  'table/computed.c', 'table/draft.c', 'table/drift.c', 'table/followed.c', 'table/keys.c',
  'table/origin.c', 'table/query.c', 'table/shadow.c', 'table/source.c', 'table/spool.c',
  'table/spread.c', 'table/stage.c', 'table/target.c',
  'lane/conform.c', 'lane/copy_rows.c', 'lane/host.c', 'lane/index.c', 'lane/lane.c', 'lane/lent.c',
  'lane/odbc_lane.c', 'lane/once.c', 'lane/parts.c', 'lane/plan.c', 'lane/pump.c', 'lane/refetch.c',
  'lane/rejects.c', 'lane/sieve.c', 'lane/twins.c',
  'publish/cascades.c', 'publish/hurdles.c', 'publish/late_values.c', 'publish/names.c',
  'publish/publisher.c', 'publish/recorder.c', 'publish/retype.c', 'publish/rivals.c',
  'publish/script.c', 'publish/set.c', 'publish/subscriber.c', 'publish/triggers.c',
  'publish/turn.c', 'publish/windows.c',
  'strategy/append.c', 'strategy/audit.c', 'strategy/backfill.c', 'strategy/batches.c',
  'strategy/calendar.c', 'strategy/changes.c', 'strategy/checks.c', 'strategy/compare.c',
  'strategy/current.c', 'strategy/extend.c', 'strategy/handover.c', 'strategy/history.c',
  'strategy/history_shape.c', 'strategy/inspect.c', 'strategy/intervals.c', 'strategy/ledger.c',
  'strategy/merge.c', 'strategy/ordered.c', 'strategy/placement.c', 'strategy/reader.c',
  'strategy/shape.c', 'strategy/splice.c', 'strategy/steps.c', 'strategy/strategy.c',
  'strategy/timeline.c',
  'capture/arrivals.c', 'capture/backlog.c', 'capture/batch.c', 'capture/capture.c',
  'capture/cursor.c', 'capture/delta.c', 'capture/follower.c', 'capture/full.c', 'capture/image.c',
  'capture/image_tables.c', 'capture/late.c', 'capture/lineage.c', 'capture/log.c',
  'capture/log_decode.c', 'capture/log_slot.c', 'capture/notes.c', 'capture/partners.c',
  'capture/pgoutput.c', 'capture/progress.c', 'capture/related.c', 'capture/subscription.c',
  'capture/unsent.c', 'capture/usage.c', 'capture/watermark.c', 'capture/watermark_capture.c',
  'capture/watermark_plan.c', 'capture/watermark_sample.c', 'capture/window.c',
  'pipeline/attach.c', 'pipeline/checkpoint.c', 'pipeline/control.c', 'pipeline/extract.c',
  'pipeline/job.c', 'pipeline/load.c', 'pipeline/narrate.c', 'pipeline/pipeline.c',
  'pipeline/plan.c', 'pipeline/record.c', 'pipeline/report.c', 'pipeline/resources.c',
  'pipeline/resume.c', 'pipeline/run.c', 'pipeline/single.c', 'pipeline/snapshot.c',
  'pipeline/supply.c', 'pipeline/watchdog.c',
)

source_args = ['-D_GNU_SOURCE'] + cc.get_supported_arguments(
  '-Wconversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2',
  '-Wundef', '-Wvla', '-Wwrite-strings', '-Wimplicit-fallthrough',
)
if libpq_dep.found()
  sources += files('lane/copy_lane.c', 'lane/copy_source.c', 'lane/libpq.c')
else
  sources += files('lane/without_libpq.c')
endif
sources += files(sqlite_dep.found() ? 'odbc/sqlite.c' : 'odbc/without_sqlite.c')

version_script = meson.current_source_dir() / 'incload.map'

libincload = library(
  'incload', sources,
  c_args: source_args,
  include_directories: public_include,
  dependencies: [
    odbc_dep, dependency('odbcinst'), dependency('libxxhash'), libpq_dep, sqlite_dep, threads_dep,
    cc.find_library('m', required: false),
  ],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)

incload_dep = declare_dependency(link_with: libincload, include_directories: public_include)
meson.override_dependency('incload', incload_dep)
