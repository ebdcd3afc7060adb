# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with examples.
# Checks of sync's transforms, rejects, drift, dry runs, comparisons and control.

check_added_columns() {
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a'), (2, NULL)"
    loads '2 2' --strategy replace --expression "w=coalesce(v, 'x=y')" --expression 'twice=id * 2' \
        --constant site=north --constant rank:integer=7
    selects "SELECT id, w, twice, site, rank, typeof(rank) FROM t" 1,a,2,north,7,integer \
        2,x=y,4,north,7,integer
}

check_procedure() {
    local both=(--source "$INCLOAD_TEST_POSTGRES" --procedure 'sync_changed(:low)' "${target[@]}"
        --strategy upsert --key id --cursor id --overlap 0)
    rm -f target.db*
    in_postgres "CREATE TABLE sync_calls AS SELECT 1 AS id, 'a' AS v;
                 CREATE FUNCTION sync_changed(low BIGINT) RETURNS SETOF sync_calls LANGUAGE sql
                     AS 'SELECT * FROM sync_calls WHERE id >= low'"
    loads '1 1'
    in_postgres "INSERT INTO sync_calls VALUES (2, 'b')"
    loads '+([0-9]) 1 0'
    holds 1,a 2,b
    in_postgres "DROP FUNCTION sync_changed; DROP TABLE sync_calls"
}

check_rejects() {
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a'), (2, NULL), (3, NULL)"
    sqlite3 target.db "CREATE TABLE t (id INT PRIMARY KEY, v TEXT NOT NULL)"
    refuses 'id = 2' --strategy upsert
    refuses reject --strategy upsert --reject-limit 1
    holds
    says='sync: warning: *' loads '3 1 0 0 0 2' --strategy upsert --reject-limit 2
    holds 1,a
    selects "SELECT row_key FROM incload_rejects" 'id = 2' 'id = 3'
}

check_drift() {
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a')"
    sqlite3 target.db "CREATE TABLE t (id INT PRIMARY KEY)"
    refuses ' v, *drift' --strategy upsert --drift refuse
    says='sync: warning: *v*' loads '1 1' --strategy upsert
    holds 1
    loads '1 0 1' --strategy upsert --drift any-table
    holds 1,a
}

check_dry_run() {
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a'), (2, 'b')"
    says='*CREATE TABLE*INSERT*;' loads '2 2 0 0 0' --strategy replace --dry-run
    expect "the target's files" "$(compgen -G 'target.db*')" ''
    says='*sync: *INSERT*' loads '2 2 0 0 0' --strategy replace --verbose
    sqlite3 source.db "UPDATE t SET v = 'x' WHERE id = 1; DELETE FROM t WHERE id = 2"
    says='*UPDATE*;' loads '1 0 1 1 0' --strategy replace --dry-run
    holds 1,a 2,b
}

# compares STATUS 'MISSING EXTRA DIFFERING' KEYS FLAG...
compares() {
    local status=0 missing extra differing
    read -r missing extra differing <<<"$2"
    "$programs/sync" "${both[@]}" "${@:4}" >out 2>err || status=$?
    expect "the exit status" "$status" "$1"
    expect "the report" "$(<out)" \
        "{*, \"missing\": $missing, \"extra\": $extra, \"differing\": $differing, \"lane\": *}"
    expect "the keys" "$(sort err | xargs)" "$3"
}

check_verify_and_repair() {
    local upsert=(--strategy upsert --cursor id)
    local keys='differing: id = 1 extra: id = 2 missing: id = 3 missing: id = 4'
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a'), (2, 'b')"
    loads '2 2' "${upsert[@]}"
    compares 0 '0 0 0' '' "${upsert[@]}" --verify
    sqlite3 source.db "UPDATE t SET v = 'x' WHERE id = 1; DELETE FROM t WHERE id = 2;
                       INSERT INTO t VALUES (3, 'c'), (4, 'd')"
    compares 1 '2 1 1' "$keys" "${upsert[@]}" --verify
    holds 1,a 2,b
    compares 0 '2 1 1' "$keys" "${upsert[@]}" --repair
    holds 1,x 3,c 4,d
    compares 0 '0 0 0' '' "${upsert[@]}" --verify
}

check_progress() {
    local command
    rm -f target.db*
    in_postgres "CREATE TABLE sync_progress AS SELECT generate_series(1, 20000) AS id;
                 ANALYZE sync_progress"
    printf -v command '%q ' "$programs/sync" --source "$INCLOAD_TEST_POSTGRES" \
        --table sync_progress "${target[@]}" --strategy replace
    SHELL=$BASH script --quiet --return --command "$command" /dev/null >out </dev/null
    expect "the terminal" "$(<out)" $'*#] 20000 of about 20000 rows*\r\033\\[K{"read": 20000, *'
    selects "SELECT count(DISTINCT id), sum(id) FROM t" 20000,200010000
    in_postgres "DROP TABLE sync_progress"
}

# stops_on SIGNAL: sent once the source is asleep in sync's statement.
stops_on() {
    local pid status=0
    "$programs/sync" "${both[@]}" >out 2>err &
    pid=$!
    while kill -0 "$pid" && [[ -z $(sleepers) ]]; do sleep 0.05; done
    kill "-$1" "$pid" || true
    wait "$pid" || status=$?
    expect "the exit status" "$status" 1
    expect "the message" "$(<err)" 'sync: *cancel*'
    expect "the statements that still run" "$(sleepers)" ''
}

sleepers() {
    in_postgres "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
}

check_stopping() {
    local both=(--source "$INCLOAD_TEST_POSTGRES" --query 'SELECT 2 AS id FROM pg_sleep(60)'
        "${target[@]}" --strategy replace)
    rm -f target.db*
    sqlite3 target.db "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)"
    stops_on INT
    stops_on TERM
    refuses 'longer' --timeout 300
    refuses 'longer' --statement-timeout 300
    holds 1
}
