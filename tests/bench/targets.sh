# shellcheck shell=bash disable=SC2154 # Variables come from run, databases.sh and the case.
# Targets on any engine. A case sets `target_engine`, if that is not PostgreSQL; the source's
# `engine` is then the same.

target_engine=postgres

target_connection() {
    case $target_engine in
    postgres) echo "$target_odbc" ;;
    mariadb) with_database "$INCLOAD_TEST_MARIADB" bench_target ;;
    sqlite) echo "Driver=SQLite3;Database=$work/target.db" ;;
    esac
}

# Runs the statements on its input in the target.
in_target() {
    case $target_engine in
    postgres) postgres_sql "$target_url" ;;
    mariadb) mariadb_sql bench_target ;;
    sqlite) sqlite3 -bail "$work/target.db" ;;
    esac
}

empty_engine_target() {
    case $target_engine in
    postgres) empty_target ;;
    mariadb)
        mariadb_sql mysql <<<"DROP DATABASE IF EXISTS bench_target; CREATE DATABASE bench_target"
        ;;
    sqlite) rm -f "$work"/target.db* ;;
    esac
}

# Leaves the server no work on the target's tables to do during a timing.
rest_target() {
    case $target_engine in
    postgres) in_target <<<"VACUUM ANALYZE" ;;
    mariadb) in_target <<<"FLUSH TABLES library_orders FOR EXPORT; UNLOCK TABLES" ;;
    esac
}

# sync_to_engine INTO FLAG...
sync_to_engine() {
    with_peak_memory "$build/examples/sync" --source "$(source_connection)" --table orders \
        --target "$(target_connection)" --strategy upsert --into "$@"
}

# Fails unless target table $1 has a primary key and exactly the source's rows.
require_engine_copy() {
    case $target_engine in
    postgres) require_copy_of_source "$1" ;;
    mariadb) require_mariadb_copy "$1" ;;
    sqlite) require_sqlite_copy "$1" ;;
    esac
}

require_mariadb_copy() {
    cmp <(in_source <<<"SELECT * FROM orders ORDER BY id") \
        <(in_target <<<"SELECT * FROM $1 ORDER BY id") || fail "$1 differs from the source"
    [[ $(in_target <<<"SHOW INDEX FROM $1") == *PRIMARY* ]] || fail "$1 has no primary key"
}

require_sqlite_copy() {
    local found
    found=$(in_target <<<"ATTACH '$work/source.db' AS source;
        SELECT (SELECT count(*) FROM $1),
               (SELECT count(*) FROM (SELECT * FROM source.orders EXCEPT SELECT * FROM $1)),
               (SELECT count(*) FROM pragma_table_info('$1') WHERE pk)")
    [[ $found == "$rows|0|1" ]] || fail "$1 has $found (rows|missing rows|key columns)"
}
