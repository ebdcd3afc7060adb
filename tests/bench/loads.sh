# shellcheck shell=bash disable=SC2154 # Variables come from run and databases.sh.
# The loads that several cases share. The library fills library_orders, a baseline base_orders.

# library_upsert SOURCE [FLAG...]: a watermark and an upsert, as a user would set them up.
# The variable `into` can name another table.
library_upsert() {
    with_peak_memory "$build/examples/sync" --target "$target_odbc" --table orders \
        --into "${into:-library_orders}" --strategy upsert --cursor updated_at --source "$@"
}

hand_written() {
    "$shared/bench/baseline" "$source_url" "$target_url" "$@"
}

# Leaves both tables loaded and at rest, with nothing for autovacuum to do during a timing.
load_both_tables() {
    library_upsert "$source_odbc"
    hand_written first
    postgres_sql "$target_url" -c "VACUUM ANALYZE"
}
