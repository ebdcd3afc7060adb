# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with the other files here.
# The baseline of a cell: the engines' own bulk tools piped together, and set-based SQL in one
# transaction. Its statements are written before the timing, with @mark for the watermark.
#
# The target reads the rows from descriptor 3, and a capture's deleted keys from descriptor 4.

same_key() {
    local condition
    condition=$(each 't.# = s.#' "${keys[@]}")
    echo "${condition//, / AND }"
}

typed() {
    "${target}_types" "$(definitions "$@")"
}

reads_mark() {
    ((change > 0)) && [[ $api != host && ($capture == watermark || -n $is_feed) ]]
}

captured_rows() {
    if reads_mark; then
        echo "updated_at > '@mark'"
    elif [[ $capture == window ]] && ((change > 0)); then
        echo "sold_on >= '$window_start'"
    elif [[ $capture == batch ]]; then
        echo "batch_date = '$(day_of "$change")'"
    else
        echo true
    fi
}

# The time of a version that starts with a row of the table `s`.
version_time() {
    if [[ -n $time_column ]]; then
        echo s.updated_at
    else
        echo "date('$(day_of "$change")')"
    fi
}

# A first load into history has the source add the interval, so that it too needs no stage.
rows_query() {
    local list='*' end="date('$open_end')"
    if [[ -n $is_history ]] && ((change == 0)); then
        [[ $time_type == date ]] || end=$("${source}_stamp" "$open_end" 0)
        list="$(each '#' "${stored[@]}"), $(version_time), $end"
    fi
    echo "SELECT $list FROM ${attached}items s WHERE $(captured_rows)"
}

load_anew() {
    local definitions target_key=$key
    definitions=$(definitions "${stored[@]}")
    if [[ -n $is_history ]]; then
        definitions+=", valid_from $time_type, valid_to $time_type"
        target_key+=", valid_from"
    fi
    [[ $strategy != append ]] || target_key=
    "${target}_first_load" "$("${target}_types" "$definitions")" "$target_key" "$rows_file"
    "${target}_swap"
}

# A full or window capture also brings rows that have not changed, as does a snapshot's batch.
reads_unchanged() {
    [[ $capture == full || $capture == window || -n $snapshot_batches ]]
}

current_row() {
    same_key
    [[ -z $is_history ]] || echo "AND t.valid_to = '$open_end'"
}

# Leaves the new and changed rows in `delta`, and the deleted keys, if any, in `gone`.
stage_changes() {
    local differs lookup=
    [[ -z $traps_deletes ]] || "${target}_stage" gone "$(typed "${keys[@]}")" "$gone_file"
    if ! reads_unchanged; then
        "${target}_stage" delta "$(typed "${columns[@]}")" "$rows_file"
        return
    fi
    [[ -z $removes_rows ]] || lookup=$key
    "${target}_stage" stage "$(typed "${columns[@]}")" "$rows_file" "$lookup"
    differs=$("${target}_differs" "$(each s.# "${stored[@]}")" "$(each t.# "${stored[@]}")")
    "${target}_derive" delta "SELECT s.* FROM stage s LEFT JOIN items t ON $(current_row)
        WHERE $differs"
    [[ -z $removes_rows ]] || "${target}_derive" gone "SELECT $(each t.# "${keys[@]}") FROM items t
        WHERE t.valid_to = '$open_end' AND NOT EXISTS (SELECT 1 FROM stage s WHERE $(same_key))"
}

merge_upsert() {
    stage_changes
    [[ -z $removes_rows ]] || "${target}_delete" gone
    "${target}_upsert" delta
}

merge_history() {
    local close close_gone
    close="valid_to = $(version_time)" close_gone=$close
    [[ -z $time_column ]] || close_gone="valid_to = '$change_time'"
    stage_changes
    [[ -z $removes_rows ]] || "${target}_update" gone "$close_gone" "$(current_row)"
    "${target}_update" delta "$close" "$(current_row)"
    echo "INSERT INTO items SELECT $(each '#' "${stored[@]}"), $(version_time), '$open_end'
        FROM delta s WHERE $is_live;"
}

# The target has no key, so a row that is read again is known by its key and its stamp.
merge_append() {
    local range
    if reads_unchanged; then
        range=$(captured_rows)
        "${target}_stage" stage "$(typed "${columns[@]}")" "$rows_file"
        "${target}_derive" seen "SELECT $key, updated_at FROM items WHERE $range"
        [[ $target == postgres ]] || echo "CREATE INDEX seen_by_key ON seen ($key);"
        echo "INSERT INTO items SELECT * FROM stage s WHERE NOT EXISTS
            (SELECT 1 FROM seen t WHERE $(same_key) AND t.updated_at = s.updated_at);"
        return
    fi
    "${target}_import" items "$rows_file"
    [[ -n $traps_deletes ]] || return 0
    "${target}_stage" gone "$(typed "${keys[@]}")" "$gone_file"
    echo "INSERT INTO items ($key) SELECT $key FROM gone;"
}

merge_overwrite() {
    echo "DELETE FROM items WHERE $(captured_rows);"
    "${target}_import" items "$rows_file"
}

# For replace, loading a new table and renaming it is faster than any comparison.
target_statements() {
    "${target}_begin"
    if ((change == 0)) || [[ $strategy == replace ]]; then
        load_anew
    else
        "merge_${strategy%%-*}"
    fi
    echo "COMMIT;"
}

# A host's baseline reads the host's file, or for a first load into history one with the intervals.
plan_host_baseline() {
    rows_file=$work/host-rows
    if [[ -n $is_history ]] && ((change == 0)); then
        rows_file=$work/host-versions
        write_rows "$(rows_query)" "$rows_file"
    fi
}

plan_baseline() {
    local transport=text attached='' rows_file=/dev/fd/3 gone_file=/dev/fd/4
    rows_export='' gone_export='' mark_column=updated_at
    [[ $time_column != updated_at ]] || mark_column=valid_from
    if [[ $api == host ]]; then
        plan_host_baseline
    elif [[ $pair == sqlite-sqlite ]]; then
        transport=attach attached=source.
        rows_file=$(rows_query) gone_file="SELECT * FROM source.gone"
    else
        [[ $pair != postgres-postgres ]] || transport=binary
        rows_export=$("${source}_export" "$(rows_query)")
        if [[ -n $traps_deletes ]] && ((change > 0)); then
            gone_export=$("${source}_export" "SELECT * FROM gone")
        fi
    fi
    baseline_script=$(target_statements)
}

export_rows() {
    [[ -z $1 ]] || on_source <<<"$1"
}

baseline() {
    local mark=
    if reads_mark; then
        mark=$("${target}_run" matrix_baseline <<<"SELECT max($mark_column) FROM items;")
    fi
    "${target}_run" matrix_baseline <<<"${baseline_script/@mark/$mark}" \
        3< <(export_rows "${rows_export/@mark/$mark}") 4< <(export_rows "$gone_export")
}
