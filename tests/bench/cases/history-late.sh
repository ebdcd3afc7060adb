# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A late delta of 1% of the keys, against the library itself with the same delta in order.
goal=3
prepare() { take_over_histories 1; }

# Two days change the same keys. One table gets the second before the timing, the other after it.
before_round() {
    first=$((2 * $1)) second=$((2 * $1 + 1))
    add_batch "$first" "$1"
    add_batch "$second" "$1"
    load_batch library_orders "$second" >/dev/null
}

library() { load_batch library_orders "$first"; }
baseline() { load_batch base_orders "$first"; }

# The tables are compared once both have both days.
verify() { :; }

after_round() {
    load_batch base_orders "$second" >/dev/null
    require_history_of_batches
}
