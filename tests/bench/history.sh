# shellcheck shell=bash disable=SC2154 # Variables come from run and databases.sh.
# What the history cases share. Day 0 is the day on which orders is as it was generated.

readonly open_end="date '9999-12-31'"

# Prints the date of day $1.
day() {
    date --utc --date="2021-01-01 $1 days" +%F
}

# library_history TABLE FLAG...
library_history() {
    with_peak_memory "$build/examples/sync" --source "$source_odbc" --target "$target_odbc" \
        --key id --into "$@"
}

# Prints the columns of orders, with SQL expression $1 added to the amount.
columns_with_raise() {
    list_columns "CASE attname WHEN 'amount' THEN '(amount + $1)::numeric(12,2)' ELSE attname END"
}

# seed_history TABLE VERSIONS: a target table with a version a day for each key, oldest first, up to
# an open one on day 0. It is made without the library, and frozen as it is written.
seed_history() {
    postgres_sql "$source_url" -c "COPY (
        SELECT versions.* FROM generate_series(1 - $2, 0) day, LATERAL (
            SELECT $(columns_with_raise day), date '$(day 0)' + day,
                   CASE day WHEN 0 THEN $open_end ELSE date '$(day 1)' + day END
              FROM orders OFFSET 0) versions) TO STDOUT (FORMAT binary)" |
        postgres_sql "$target_url" --single-transaction \
            -c "SET LOCAL maintenance_work_mem = '512MB'" \
            -c "CREATE TABLE $1 ($(column_definitions), valid_from date, valid_to date)" \
            -c "COPY $1 FROM STDIN (FORMAT binary, FREEZE)" \
            -c "ALTER TABLE $1 ADD PRIMARY KEY (id, valid_from)"
}

# add_batch DAY SLICE: a delta in the source, in which one of a hundred slices of the keys changes.
add_batch() {
    postgres_sql "$source_url" -c "INSERT INTO batches
        SELECT $(columns_with_raise "$1"), '$(day "$1")' FROM orders WHERE id % 100 = $2 % 100" \
        -c "VACUUM ANALYZE batches"
}

# load_batch TABLE DAY
load_batch() {
    library_history "$1" --strategy history-incremental --table batches \
        --batch "batch_date=$(day "$2")"
}

# take_over_histories VERSIONS: seeds library_orders with that many versions a key and base_orders
# with one. Day 1 is loaded into both, so that no timing includes the audit of a takeover.
take_over_histories() {
    postgres_sql "$source_url" -c "CREATE TABLE batches (LIKE orders, batch_date date)" \
        -c "CREATE INDEX ON batches (batch_date)"
    add_batch 1 0
    seed_history library_orders "$1"
    seed_history base_orders 1
    postgres_sql "$target_url" -c "VACUUM ANALYZE"
    load_batch library_orders 1
    load_batch base_orders 1
}

# fingerprint URL QUERY: the count of its rows and a sum of their hashes, which needs no sort. The
# second hash is there because the first is linear in the columns.
fingerprint() {
    postgres_sql "$1" -c "SELECT count(*), sum(hashint8extended(hash_record_extended(r, 0), 0))
                            FROM ($2) r"
}

# require_rows FINGERPRINT QUERY: fails unless a query of the target has that fingerprint.
require_rows() {
    local actual
    actual=$(fingerprint "$target_url" "$2")
    [[ $actual == "$1" ]] || fail "expected $1 (rows|hash), and got $actual from $2"
}

# Fails unless both tables hold, from day 0 on, the versions that orders and all the batches imply.
require_history_of_batches() {
    local columns expected table
    columns=$(list_columns attname)
    expected=$(fingerprint "$source_url" "
        SELECT $columns, date '$(day 0)', coalesce(changed, $open_end)
          FROM orders LEFT JOIN (SELECT id, min(batch_date) AS changed FROM batches GROUP BY id) b
               USING (id)
        UNION ALL
        SELECT $columns, batch_date,
               lead(batch_date, 1, $open_end) OVER (PARTITION BY id ORDER BY batch_date)
          FROM batches")
    for table in library_orders base_orders; do
        require_rows "$expected" "SELECT * FROM $table WHERE valid_from >= '$(day 0)'"
    done
}
