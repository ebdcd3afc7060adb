# shellcheck shell=bash disable=SC2154 # Variables are shared with the other files here.
# The library's side of a cell: the command that a user would write.

add_capture_flags() {
    case $capture in
    watermark) library_command+=(--cursor updated_at) ;;
    batch) library_command+=(--batch "batch_date=$(day_of "$change")") ;;
    window) library_command+=(--window sold_on --window-from "$window_start") ;;
    image) library_command+=(--cursor updated_at --image) ;;
    subscription) library_command+=(--subscribe matrix) ;;
    log) library_command+=(--log matrix) ;;
    esac
}

add_strategy_flags() {
    library_command+=(--strategy "$strategy")
    [[ -z $flags_deletes ]] || library_command+=(--delete-flag deleted=1)
    if [[ -n $time_column ]]; then
        library_command+=(--time-column "$time_column")
    elif [[ -n $is_history && $capture != batch ]]; then
        library_command+=(--as-of "$(day_of "$change")")
    fi
}

# Prints NAME:TYPE:SIZE:SCALE for each column.
host_columns() {
    local name
    for name in "${columns[@]}"; do
        [[ ${type_of[$name]} =~ ([a-z0-9]+)\(?([0-9]*),?([0-9]*) ]]
        echo "$name:${BASH_REMATCH[1]}:${BASH_REMATCH[2]:-0}:${BASH_REMATCH[3]:-0}"
    done | paste -sd ,
}

# write_rows SELECT FILE
write_rows() {
    "${source}_export" "$1" | on_source >"$2"
}

# A host knows which of its rows are new, so for a watermark its file holds only those.
write_host_file() {
    local filter=true
    [[ $capture == full ]] || ((change == 0)) || filter="updated_at >= '$change_time'"
    write_rows "SELECT * FROM items WHERE $filter" "$work/host-rows"
}

plan_library() {
    if [[ $api == host ]]; then
        write_host_file
        library_command=("$build/tests/bench/host_rows" --table "$work/host-rows"
            --columns "$(host_columns)")
        [[ $strategy == append ]] || library_command+=(--key "${key// /}")
    else
        library_command=("$build/examples/sync" --table items
            --source "$("${source}_connection" matrix_source)")
        [[ $api == sync ]] || library_command[0]=$build/tests/bench/stepwise
    fi
    library_command+=(--target "$("${target}_connection" matrix_library)" --into items)
    add_capture_flags
    add_strategy_flags
}

library() {
    local seconds
    with_peak_memory "${library_command[@]}" >"$work/report"
    if [[ $api == stepwise ]]; then
        read -r seconds _ <"$work/report"
        echo "$seconds" >"$work/seconds"
    fi
    echo "$(<"$work/report")"
}
