# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A first load from SQLite, for its peak memory.
prepare() { copy_source_to_sqlite; }
before_timing() { empty_target; }
library() { library_upsert "$sqlite_odbc"; }
