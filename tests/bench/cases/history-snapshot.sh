# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A snapshot with 1% of its rows changed into history-full, against binary COPY and a full join.
goal=0.5

load_snapshot() {
    library_history library_orders --strategy history-full --table orders --as-of "$1"
}

prepare() {
    load_snapshot "$(day 0)"
    seed_history base_history 1
    postgres_sql "$target_url" -c "VACUUM ANALYZE"
}

change_source() { hand_written change "$1" 1; }

before_round() {
    today=$(day "$1")
    change_source "$1"
}

library() { load_snapshot "$today"; }
baseline() { hand_written history "$today"; }

# The tables are compared once both are loaded.
verify() { :; }

after_round() {
    require_rows "$(fingerprint "$target_url" "TABLE base_history")" "TABLE library_orders"
    require_rows "$(fingerprint "$source_url" "TABLE orders")" \
        "SELECT $(list_columns attname) FROM library_orders WHERE valid_to = $open_end"
}
