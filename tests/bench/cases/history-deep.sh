# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# An in-order delta of 1% of the keys with 10 versions a key stored, against the library with one.
goal=1.5
past="SELECT * FROM library_orders WHERE valid_from < '$(day 0)'"

prepare() {
    take_over_histories 10
    past_fingerprint=$(fingerprint "$target_url" "$past")
    [[ $past_fingerprint == "$((9 * rows))|"* ]] || fail "the takeover changed the past"
}

before_round() {
    today=$(($1 + 1))
    add_batch "$today" "$1"
}

library() { load_batch library_orders "$today"; }
baseline() { load_batch base_orders "$today"; }

# The tables are compared once both are loaded, and the nine older versions only at the end.
verify() { :; }

after_round() {
    require_history_of_batches
    (($1 < rounds)) || require_rows "$past_fingerprint" "$past"
}
