# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A first load from PostgreSQL through ODBC alone, against bound columns and parameter arrays.
goal=0.15

prepare() {
    columns=$(column_definitions)
    markers=$(list_columns "'?'")
}

before_timing() { empty_target; }
library() { library_upsert "$source_odbc" --lane odbc; }

# The driver is at its best: it streams the result, and sets no savepoint around each statement.
baseline() {
    postgres_sql "$target_url" -c "CREATE TABLE base_orders ($columns)"
    "$build/tests/bench/array_copy" "$source_odbc;Protocol=7.4-0;UseDeclareFetch=1;Fetch=5000" \
        "$target_odbc;Protocol=7.4-0" "SELECT * FROM orders" "INSERT INTO base_orders VALUES ($markers)"
    postgres_sql "$target_url" -c "ALTER TABLE base_orders ADD PRIMARY KEY (id)"
}
