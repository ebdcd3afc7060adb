# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with run and the cases.
# The benchmark's databases on the servers of tests/with-servers, and the orders table in them.

# Prints ODBC connection string $1 with its database changed to $2.
with_database() {
    sed -E "s/Database=[^;]*/Database=$2/" <<<"$1"
}

source_url=${INCLOAD_TEST_POSTGRES_URL%/*}/bench_source
target_url=${INCLOAD_TEST_POSTGRES_URL%/*}/bench_target
mariadb_url=${INCLOAD_TEST_MARIADB_URL%/*}/bench_source
source_odbc=$(with_database "$INCLOAD_TEST_POSTGRES" bench_source)
target_odbc=$(with_database "$INCLOAD_TEST_POSTGRES" bench_target)
mariadb_odbc=$(with_database "$INCLOAD_TEST_MARIADB" bench_source)
sqlite_odbc="Driver=SQLite3;Database=$work/source.db"

# Debian's psql on the PATH is a Perl wrapper, whose start would count against a baseline.
psql=$(pg_config --bindir)/psql

# postgres_sql URL ARGUMENT...
postgres_sql() {
    PGOPTIONS='-c client_min_messages=warning' "$psql" -XqAt -v ON_ERROR_STOP=1 "$@"
}

# mariadb_sql DATABASE [OPTION...]: runs the statements on its input.
mariadb_sql() {
    [[ $mariadb_url =~ //(.*):(.*)@(.*):(.*)/ ]]
    MYSQL_PWD=${BASH_REMATCH[2]} mariadb --no-defaults --user="${BASH_REMATCH[1]}" \
        --host="${BASH_REMATCH[3]}" --port="${BASH_REMATCH[4]}" --default-character-set=utf8mb4 \
        --local-infile "$@"
}

# recreate_database NAME [OPTIONS]
recreate_database() {
    postgres_sql "$INCLOAD_TEST_POSTGRES_URL" -c "DROP DATABASE IF EXISTS $1 WITH (FORCE)" \
        -c "CREATE DATABASE $1 ${2:-}"
}

empty_target() {
    recreate_database bench_target
}

# The table is generated once, and each case gets a copy of its files.
make_source() {
    if [[ ! -f $work/has-template ]]; then
        recreate_database bench_template
        postgres_sql "${source_url%/*}/bench_template" -v rows="$rows" -f "$shared/bench/orders.sql"
        touch "$work/has-template"
    fi
    recreate_database bench_source "TEMPLATE bench_template STRATEGY FILE_COPY"
}

# Prints an SQL expression over pg_attribute for each column of orders, with commas between.
list_columns() {
    postgres_sql "$source_url" -c "SELECT string_agg($1, ', ' ORDER BY attnum) FROM pg_attribute
                                    WHERE attrelid = 'orders'::regclass AND attnum > 0"
}

column_definitions() {
    list_columns "attname || ' ' || format_type(atttypid, atttypmod)"
}

copy_source_to_mariadb() {
    local columns
    columns=$(column_definitions)
    postgres_sql "$source_url" -c "COPY (SELECT * FROM orders ORDER BY id) TO STDOUT" >"$work/rows"
    mariadb_sql mysql >/dev/null <<<"DROP DATABASE IF EXISTS bench_source;
        CREATE DATABASE bench_source; USE bench_source;
        CREATE TABLE orders (${columns//timestamp without time zone/datetime(6)}, PRIMARY KEY (id));
        LOAD DATA LOCAL INFILE '$work/rows' INTO TABLE orders CHARACTER SET utf8mb4;
        CREATE INDEX by_update ON orders (updated_at); ANALYZE TABLE orders;
        FLUSH TABLES orders FOR EXPORT; UNLOCK TABLES"
    rm "$work/rows"
}

copy_source_to_sqlite() {
    rm -f "$work"/source.db*
    "$build/examples/sync" --source "$source_odbc" --target "$sqlite_odbc" --table orders \
        --into orders --strategy replace
}

# Writes out what is pending, so that a timing does not pay for earlier work.
settle() {
    postgres_sql "$INCLOAD_TEST_POSTGRES_URL" -c CHECKPOINT
    sync
}

# digest URL RELATION: the count of its rows, and a hash of their values in order.
digest() {
    postgres_sql "$1" -c "SELECT count(*), md5(string_agg(hash, '' ORDER BY id, hash))
                            FROM (SELECT id, md5(ROW($(list_columns attname))::text) AS hash FROM $2) r"
}

# Fails unless target table $1 has a primary key and exactly the source's rows.
require_copy_of_source() {
    local expected actual keys
    digest "$source_url" orders >"$work/expected" &
    actual=$(digest "$target_url" "$1")
    wait $!
    expected=$(<"$work/expected")
    [[ $actual == "$expected" ]] || fail "$1 holds $actual (rows|digest), and the source $expected"
    keys=$(postgres_sql "$target_url" \
        -c "SELECT count(*) FROM pg_index WHERE indrelid = '$1'::regclass AND indisprimary")
    ((keys == 1)) || fail "$1 has no primary key"
}
