# shellcheck shell=bash disable=SC2034,SC2154,SC2317 # See measure.sh.
# A first load of a host program's rows, against the same rows from a table in another database.

# Writes the rows and their declarations, for host_rows.
write_host_rows() {
    postgres_sql "$source_url" -c "COPY (SELECT * FROM orders ORDER BY id) TO STDOUT NULL 'NULL'" \
        >"$work/host-rows"
    postgres_sql "$source_url" -F : >"$work/host-columns" -c "
        SELECT column_name, udt_name,
               coalesce(character_maximum_length,
                        CASE udt_name WHEN 'numeric' THEN numeric_precision END, 0),
               coalesce(numeric_scale, 0)
          FROM information_schema.columns WHERE table_name = 'orders' ORDER BY ordinal_position"
}

# time_host_rows ENGINE: defines the case. The two pipelines differ in nothing but their source.
time_host_rows() {
    goal=1.2 engine=$1 target_engine=$1
    prepare() {
        copy_source_to_engine
        write_host_rows
        host_columns=$(paste -sd , "$work/host-columns")
    }
    before_timing() { empty_engine_target; }
    library() {
        with_peak_memory "$build/tests/bench/host_rows" --table "$work/host-rows" \
            --columns "$host_columns" --target "$(target_connection)" --into library_orders \
            --strategy upsert --key id
    }
    baseline() { sync_to_engine base_orders; }
    verify() { require_engine_copy "$1"; }
}
