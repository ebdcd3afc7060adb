# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A first load from SQLite, for its peak memory.

prepare() {
    "$build/examples/sync" --source "$source_odbc" --target "$sqlite_odbc" --table orders \
        --into orders --strategy replace
}

before_timing() { empty_target; }
library() { library_upsert "$sqlite_odbc"; }
