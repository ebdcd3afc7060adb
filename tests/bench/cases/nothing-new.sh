# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A run that finds nothing new, on open connections, against the hand-written upsert.
goal=0.05
prepare() { load_both_tables; }

library() {
    with_peak_memory "$build/tests/bench/idle_runs" "$source_odbc" "$target_odbc" orders \
        library_orders updated_at >"$work/seconds"
}

baseline() { hand_written upsert; }
