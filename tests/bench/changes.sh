# shellcheck shell=bash disable=SC2154 # Variables come from run, databases.sh and the case.
# What the cases of the change captures share. A case sets `engine` to the source's, if that is not
# PostgreSQL. Each change is also made to PostgreSQL's orders, which the results are compared with.

engine=postgres

# The rounds' stamps follow each other through the last 13 days, and so lie within an image's prune
# period. The rows that no round changes keep their stamps of 2020.
readonly first_stamp=$((EPOCHSECONDS - 13 * 86400)) round_seconds=$((12 * 86400 / rounds))

# Runs the statements on its input in the source, each as a transaction of its own.
in_source() {
    case $engine in
    postgres) postgres_sql "$source_url" ;;
    mariadb) mariadb_sql bench_source ;;
    sqlite) sqlite3 -bail "$work/source.db" ;;
    esac
}

source_connection() {
    case $engine in
    postgres) echo "$source_odbc" ;;
    mariadb) echo "$mariadb_odbc" ;;
    sqlite) echo "$sqlite_odbc" ;;
    esac
}

copy_source_to_engine() {
    case $engine in
    mariadb) copy_source_to_mariadb ;;
    sqlite)
        copy_source_to_sqlite
        in_source <<<"PRAGMA journal_mode = WAL; CREATE INDEX by_update ON orders (updated_at)"
        ;;
    esac
}

# update_for_round TABLE ROUND: prints an UPDATE, without its WHERE.
update_for_round() {
    local start stamp offset="id % $round_seconds"
    start=$(date --utc --date="@$((first_stamp + ($2 - 1) * round_seconds))" '+%F %T')
    case $engine in
    postgres) stamp="timestamp '$start' + ($offset) * interval '1 s'" ;;
    mariadb) stamp="timestamp '$start' + INTERVAL ($offset) SECOND" ;;
    sqlite) stamp="datetime('$start', ($offset) || ' seconds')" ;;
    esac
    echo "UPDATE $1 SET qty = qty + 1, updated_at = $stamp"
}

# update_every STRIDE TABLE ROUND: one transaction that changes one row in every STRIDE.
update_every() {
    in_source <<<"$(update_for_round "$2" "$3") WHERE id % $1 = 0"
}

# mirror_update STRIDE ROUND: keeps PostgreSQL's orders equal to another engine's.
mirror_update() {
    [[ $engine == postgres ]] || engine=postgres update_every "$1" orders "$2"
    postgres_sql "$source_url" -c "VACUUM ANALYZE orders"
}

# change_orders STRIDE ROUND
change_orders() {
    update_every "$1" orders "$2"
    mirror_update "$1" "$2"
}

# upsert_from_engine TABLE INTO FLAG...
upsert_from_engine() {
    with_peak_memory "$build/examples/sync" --source "$(source_connection)" --table "$1" \
        --target "$target_odbc" --strategy upsert --into "${@:2}"
}

by_watermark() {
    upsert_from_engine orders base_orders --cursor updated_at
}

# by_capture FLAG...
by_capture() {
    upsert_from_engine orders library_orders "$@"
}

# The log is the whole server's, so a slot must also pass over all that the target's loads wrote.
# Where the target has a server of its own it need not, so this is done outside the timings.
pass_over_target_log() {
    settle
    library >/dev/null
}

# Leaves the tables of the case's library and baseline loaded and at rest.
load_from_engine() {
    copy_source_to_engine
    [[ $(type -t baseline) != function ]] || baseline
    library
    postgres_sql "$target_url" -c "VACUUM ANALYZE"
}
