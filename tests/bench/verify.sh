# shellcheck shell=bash disable=SC2034,SC2154,SC2317 # See measure.sh.
# Verifying equal tables, against their first load by watermark.

# Shows that the verify which was timed does look at the rows.
require_verify_to_see_damage() {
    local report
    in_target <<<"DELETE FROM library_orders WHERE id = 1;
                  UPDATE library_orders SET postal = 'x' WHERE id = $rows;"
    ! report=$(library 2>/dev/null) || fail "verify passes a damaged table"
    [[ $report == *"\"missing\": 1, \"extra\": 0, \"differing\": $((rows > 1)),"* ]] ||
        fail "verify reports $report for a damaged table"
}

# time_verify ENGINE TARGET_ENGINE: defines the case. A verify that finds a difference fails it.
time_verify() {
    goal=1.0 engine=$1 target_engine=$2
    prepare() { copy_source_to_engine; }
    before_round() {
        empty_engine_target
        sync_to_engine library_orders --cursor updated_at >/dev/null
    }
    before_timing() { rest_target; }
    library() { sync_to_engine library_orders --cursor updated_at --verify; }
    baseline() { sync_to_engine base_orders --cursor updated_at; }
    verify() { require_engine_copy "$1"; }
    after_round() { (($1 < rounds)) || require_verify_to_see_damage; }
}
