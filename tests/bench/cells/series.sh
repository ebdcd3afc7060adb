# shellcheck shell=bash disable=SC2034,SC2154,SC2317 # measure.sh calls the hooks.
# Runs a series of cells: a first load, and then each kind of change into what that has left.
#
# The script that starts defines `report_cell [FAULT]`, and may leave the baseline out of `sides`.

sides=(library baseline)

plan_sides() {
    local side
    for side in "${sides[@]}"; do "plan_$side"; done
    count_appended_rows
}

# The log is the whole server's, so a slot must also pass over what the targets' loads wrote. Where
# the target has a server of its own it need not, so that is done outside the timings.
pass_over_log() {
    [[ $capture == log ]] || return 0
    settle
    library
}

before_round() {
    step=source
    if [[ $cell_work == first ]]; then
        prepare_source
    else
        pass_over_log
        change_source "$cell_work"
    fi
    plan_sides
}

before_timing() {
    step=$1
    [[ $cell_work != first ]] || "${target}_create" "matrix_$1"
}

after_timing() { "${target}_rest" "matrix_$1"; }

# One check after the last round is enough, as each load builds on the one before.
verify() { :; }

time_cell() {
    cell_work=$1
    forget_timings
    time_rounds
    step=check
    check_targets
}

# Leaves the last cell's load still to be done, and says how to do it.
offer_command() {
    before_round
    before_timing library
    printf '%q ' "${library_command[@]}" >"$work/library-command"
    printf '%s\n' "${rows_export:-}" "${gone_export:-}" "${baseline_script:-}" >"$work/baseline.sql"
}

# The cells after a failure have no target to start from.
report_failure() {
    local fault
    fault="$step: $(grep -m 1 . "$work/errors" | tr '\t' ' ' | cut -c 1-300)"
    [[ $step == check ]] || forget_timings
    for cell_work in "${works[@]}"; do
        report_cell "$fault"
        forget_timings
        fault="not run"
    done
    : >"$work/source-touched"
    : >"$work/source-rewritten"
    : >"$work/has-failed"
}

time_series() {
    planned_changes=$((${#works[@]} * rounds + 1))
    define_traits
    define_shape
    define_target
    [[ ${works[0]} == first ]] || rounds=1 time_cell first
    while ((${#works[@]} > 0)); do
        time_cell "${works[0]}"
        report_cell
        works=("${works[@]:1}")
    done
    [[ -z $keep ]] || offer_command
}

# series SHAPE PAIR STRATEGY CAPTURE API WORK,WORK...: results go to descriptor 5.
series() (
    set -e
    shape=$1 pair=$2 strategy=$3 capture=$4 api=$5 source=${2%-*} target=${2#*-}
    step=source works=()
    for cell_work in ${axes[work]}; do
        [[ ,$6, != *,$cell_work,* ]] || works+=("$cell_work")
    done
    [[ ${sides[*]} == *baseline ]] || unset -f baseline
    trap '((${#works[@]} == 0)) || report_failure' EXIT
    if [[ -n $verbose ]]; then exec >&2; else exec >/dev/null; fi
    time_series 2>"$work/errors" </dev/null
)

# A test of the status would turn off `set -e` within the series.
run_series() {
    set +e
    series "$@"
    set -e
}
