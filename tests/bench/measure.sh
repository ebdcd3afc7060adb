# shellcheck shell=bash disable=SC2154,SC2317 # Variables come from run; cases call the functions.
# Runs one case, and prints its line of results.
#
# A case is a file in cases/ that defines some of the following. It starts with a fresh source table
# and an empty target database.
#
#   goal              the largest ratio of the library's time to the baseline's, if any
#   prepare           runs once
#   before_round N    runs before the two timings of each round, counted from 1
#   before_timing F   runs before each timing, of the function library or baseline
#   library           is timed; one that times itself writes its seconds to $work/seconds
#   baseline          is timed; a case without one shows only the library's time and memory
#   after_timing F    runs after each timing
#   verify TABLE      checks the result of each timing; by default, against the source's rows
#   after_round N     runs after the two timings of each round

readonly memory_goal_mb=64 line_format='%-24s %10s %11s %7s %-12s %8s %s\n'

goal=
prepare() { :; }
before_round() { :; }
before_timing() { :; }
after_timing() { :; }
verify() { require_copy_of_source "$1"; }
after_round() { :; }

with_peak_memory() {
    command time --format=%M --append --output="$work/peak-kb" "$@"
}

calculate() {
    awk "BEGIN { printf \"$1\", ($2) }"
}

median() {
    sort -g "$1" | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

library_peak_mb() {
    calculate %.6f "$(sort -n "$work/library-peaks" | tail -n 1) * 1024 / 1e6"
}

forget_timings() {
    rm -f "$work"/*-seconds "$work"/*-peaks
}

# verdict VALUE LIMIT
verdict() {
    if (($(calculate %d "$1 <= $2"))); then echo "$2 met"; else echo "$2 MISSED"; fi
}

# time_side FUNCTION TABLE
time_side() {
    local start end
    before_timing "$1"
    settle
    rm -f "$work/seconds" "$work/peak-kb"
    start=$EPOCHREALTIME
    "$1" >"$work/output"
    end=$EPOCHREALTIME
    [[ -f $work/seconds ]] || calculate '%.6f\n' "$end - $start" >"$work/seconds"
    cat "$work/seconds" >>"$work/$1-seconds"
    [[ ! -f $work/peak-kb ]] || cat "$work/peak-kb" >>"$work/$1-peaks"
    printf '  %-8s %s s  %s\n' "$1" "$(<"$work/seconds")" "$(<"$work/output")"
    after_timing "$1"
    verify "$2"
}

time_library() {
    time_side library library_orders
}

time_baseline() {
    [[ $(type -t baseline) != function ]] || time_side baseline base_orders
}

# The side that goes first alternates, so that neither always finds the caches as the other left them.
time_rounds() {
    local round
    for ((round = 1; round <= rounds; round++)); do
        before_round "$round"
        if ((round % 2)); then
            time_library
            time_baseline
        else
            time_baseline
            time_library
        fi
        after_round "$round"
    done
}

print_line() {
    # shellcheck disable=SC2059
    printf "$line_format" "$@"
}

print_heading() {
    print_line case 'library s' 'baseline s' ratio goal 'peak MB' goal
}

print_result() {
    local ours theirs peak_mb comparison=(- - -) memory=(- -)
    ours=$(median "$work/library-seconds")
    if [[ -f $work/library-peaks ]]; then
        peak_mb=$(library_peak_mb)
        memory=("$(calculate %.1f "$peak_mb")" "$(verdict "$peak_mb" "$memory_goal_mb")")
    fi
    if [[ -f $work/baseline-seconds ]]; then
        theirs=$(median "$work/baseline-seconds")
        comparison=("$(calculate %.4f "$theirs")" "$(calculate %.3f "$ours / $theirs")" -)
        [[ -z $goal ]] || comparison[2]=$(verdict "$ours / $theirs" "$goal")
    fi
    print_line "$1" "$(calculate %.4f "$ours")" "${comparison[@]}" "${memory[@]}"
}

# A subshell, so that one case's definitions do not reach the next. Progress goes to stderr.
run_case() (
    name=$(basename "$1" .sh)
    # shellcheck source=/dev/null
    source "$1"
    {
        echo "$name"
        make_source
        empty_target
        prepare >/dev/null
        forget_timings
        time_rounds
    } >&2
    print_result "$name"
)
