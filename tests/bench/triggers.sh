# shellcheck shell=bash disable=SC2154 # Variables come from run, changes.sh and the case.
# What the triggers cost a writer. The same statements go to orders and to its copy `published`,
# through the engine's own client. A case sets `stride`: one row in every so many is changed.

copy_orders_to_published() {
    case $engine in
    postgres) echo "CREATE TABLE published (LIKE orders INCLUDING ALL);" ;;
    mariadb) echo "CREATE TABLE published LIKE orders;" ;;
    sqlite)
        sqlite3 "$work/source.db" "SELECT sql || ';' FROM sqlite_master WHERE name = 'orders'" |
            sed '1s/orders/published/'
        echo "CREATE INDEX published_by_update ON published (updated_at);"
        ;;
    esac
    echo "INSERT INTO published SELECT * FROM orders;"
}

# Shows that both sides wrote the same rows, and that the triggers missed none. It also purges them.
load_and_compare_both() {
    upsert_from_engine published library_orders --subscribe bench >/dev/null
    by_watermark >/dev/null
    require_copy_of_source library_orders
    require_copy_of_source base_orders
    [[ $engine != postgres ]] || in_source <<<"VACUUM ANALYZE"
}

publish_a_copy() {
    copy_source_to_engine
    copy_orders_to_published >"$work/copy.sql"
    in_source <"$work/copy.sql"
    load_and_compare_both
}

# single_updates TABLE ROUND
single_updates() {
    local update id
    update=$(update_for_round "$1" "$2")
    for ((id = stride; id <= rows; id += stride)); do
        echo "$update WHERE id = $id;"
    done
}

# bulk_update TABLE ROUND
bulk_update() {
    echo "$(update_for_round "$1" "$2") WHERE id % $stride = 0;"
}

# Defines the case. $1 is the function that prints a round's statements.
# shellcheck disable=SC2317 # measure.sh calls them.
time_writes() {
    statements=$1
    prepare() { publish_a_copy; }
    before_round() {
        "$statements" published "$1" >"$work/published.sql"
        "$statements" orders "$1" >"$work/orders.sql"
    }
    library() { in_source <"$work/published.sql"; }
    baseline() { in_source <"$work/orders.sql"; }
    verify() { :; } # Each side is compared once both have written.
    after_round() {
        mirror_update "$stride" "$1"
        load_and_compare_both
    }
}
