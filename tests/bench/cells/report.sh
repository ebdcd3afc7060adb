# shellcheck shell=bash disable=SC2154 # Variables are shared with the other files here.
# Prints each result as soon as it is known, to descriptor 5, and appends it to the file $tsv.

readonly result_format='%-72s %9s %9s %7s %-11s %7s %s\n'

# start_report TIME OTHER_TIME: the headings of the two times.
start_report() {
    exec 5>&1
    echo "$(nproc) cores, medians of $rounds rounds; results are appended to $tsv"
    # shellcheck disable=SC2059
    printf "$result_format" cell "$1" "$2" ratio goal 'peak MB' ''
    [[ -s $tsv ]] || printf 'cell\t%s\t%s\tratio\tgoal\tpeak MB\tfault\n' "$1" "$2" >"$tsv"
}

# report_line CELL OTHER_SECONDS GOAL FAULT: with the library's last timings. Any may be missing.
report_line() {
    local ours=- theirs=- ratio=- peak=- outcome=- note=${4:+FAILED $4}
    if [[ -f $work/library-seconds ]]; then
        ours=$(calculate %.4f "$(median "$work/library-seconds")")
        peak=$(calculate %.1f "$(library_peak_mb)")
        [[ $(verdict "$peak" "$memory_goal_mb") == *met ]] || note="$memory_goal_mb MISSED $note"
        if [[ -n $2 ]]; then
            theirs=$(calculate %.4f "$2")
            ratio=$(calculate %.3f "$ours / $2")
            [[ $3 == - ]] || outcome=$(verdict "$ratio" "$3")
        fi
    fi
    # shellcheck disable=SC2059
    printf "$result_format" "$1" "$ours" "$theirs" "$ratio" "$outcome" "$peak" "$note" >&5
    printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$1" "$ours" "$theirs" "$ratio" "$3" "$peak" "$4" >>"$tsv"
}
