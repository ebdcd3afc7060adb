# shellcheck shell=bash disable=SC2154 # Variables are shared with the other files here.
# Checks the targets of a cell by digests, each a count of rows and a sum of their hashes.

# digest_of ENGINE DATABASE SELECT
digest_of() {
    "$1_export" "$3" | "$1_run" "$2" | "$build/tests/bench/row_digest"
}

# source_digest CONDITION
source_digest() {
    digest_of "$source" matrix_source "SELECT $(each '#' "${stored[@]}") FROM items WHERE $1"
}

# Every series starts from the same rows, so their digest is taken once.
first_digest() {
    local file
    file=$work/source-digest-$(cksum <<<"${stored[*]}" | tr -d ' ')
    [[ -s $file ]] || source_digest true >"$file"
    cat "$file"
}

# An append's target must have the first rows, and those of each change.
count_appended_rows() {
    local count sum more_count more_sum
    [[ $strategy == append ]] || return 0
    if ((change == 0)); then
        appended=$(first_digest)
        return
    fi
    read -r count sum <<<"$appended"
    read -r more_count more_sum <<<"$(source_digest "updated_at >= '$change_time'")"
    appended="$((count + more_count)) $((sum + more_sum))"
}

expected_digest() {
    if [[ $strategy == append ]]; then
        echo "$appended"
    elif ((change == 0)); then
        first_digest
    else
        source_digest "$is_live"
    fi
}

# current_rows SIDE: a condition for the rows that the source must have too.
current_rows() {
    if [[ -n $is_history ]]; then
        echo "valid_to = '$open_end'"
    elif [[ $strategy == append && -n $traps_deletes && $1 == library ]]; then
        echo "incload_operation <> 'D'"
    elif [[ $strategy == append && -n $traps_deletes ]]; then
        echo "updated_at IS NOT NULL"
    else
        echo true
    fi
}

# The past is what the source cannot show: all versions, or the deletes in an audit trail.
digest_side() {
    local current past=
    current=$(current_rows "$1")
    digest_of "$target" "matrix_$1" "SELECT $(each '#' "${stored[@]}") FROM items WHERE $current" \
        >"$work/$1-now"
    [[ $current == true ]] || past="SELECT $key FROM items WHERE NOT ($current)"
    [[ -z $is_history ]] || past="SELECT $key, qty, valid_from, valid_to FROM items"
    # The baseline cannot know when the capture saw a change.
    [[ $time_column != incload_changed_at ]] || past="SELECT $key, qty, updated_at FROM items"
    if [[ -n $past ]]; then digest_of "$target" "matrix_$1" "$past"; fi >"$work/$1-past"
}

check_targets() {
    local side expected readers=() reader
    for side in "${sides[@]}"; do
        digest_side "$side" &
        readers+=($!)
    done
    expected=$(expected_digest)
    for reader in "${readers[@]}"; do wait "$reader"; done
    for side in "${sides[@]}"; do
        [[ $(<"$work/$side-now") == "$expected" ]] ||
            fail "wrong rows: the $side has $(<"$work/$side-now"), not $expected (count, digest)"
        [[ $(<"$work/$side-past") == "$(<"$work/library-past")" ]] ||
            fail "wrong past: the library's versions or deletes are not the $side's"
    done
}
