# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with the other files here.
# The source of a series, and the changes to it. Each series runs in a subshell, so what the next
# one must know is kept in files:
#
#   source-made        the engine and the definition of the source that exists
#   source-digest-*    its digests before any change
#   source-touched     if it is no longer as generated, a condition for the rows that were changed
#   source-rewritten   they were many

# utc_time SECONDS
utc_time() {
    TZ=UTC printf '%(%F %T)T' "$1"
}

# The changes' stamps follow each other through the last 13 days, which is an image's prune period.
readonly first_change=$((EPOCHSECONDS - 13 * 86400))
first_change_time=$(utc_time "$first_change")

# day_of CHANGE: the batch date or as-of date of a load. The first load is change 0.
day_of() {
    TZ=UTC printf '%(%F)T' $((1704067200 + $1 * 86400))
}

on_source() {
    "${source}_run" matrix_source
}

forget_changes() {
    rm -f "$work"/source-{touched,rewritten}
}

drop_source() {
    [[ -f $work/source-made ]] || return 0
    "$(head -n 1 "$work/source-made")_drop_source"
    rm -f "$work"/source-*
}

make_or_restore_source() {
    local wanted
    wanted=$source$'\n'"$key $(generated_rows 1 "$rows")"
    if [[ ! -f $work/source-made || $(<"$work/source-made") != "$wanted" ]]; then
        drop_source
        "${source}_make_source"
        echo "$wanted" >"$work/source-made"
    elif [[ -f $work/source-touched ]]; then
        "${source}_restore_source"
        forget_changes
    fi
}

# The table `gone` stands for the one that a hand-written delete trigger would fill.
prepare_source() {
    make_or_restore_source
    change=0 last_id=$rows window_start=$first_day
    [[ $capture == full || $capture == watermark ]] || : >"$work/source-touched"
    case $capture in
    batch) on_source <<<"CREATE INDEX by_range ON items (batch_date);" ;;
    window) on_source <<<"CREATE INDEX by_range ON items (sold_on);" ;;
    esac
    [[ -z $traps_deletes ]] ||
        on_source <<<"CREATE TABLE gone ($("${source}_types" "$(definitions "${keys[@]}")"));"
}

# Sets `count` rows to change, as one in every `stride` of the newest `span`. A window covers the
# newest tenth of the rows, or all that change, and the changes lie within it.
size_change() {
    local window_rows
    case $1 in
    half) count=$((rows / 2)) ;;
    *) count=${delta_rows:-$((rows / 100))} ;;
    esac
    ((count >= 10)) || count=10
    window_rows=$((count > rows / 10 ? count : rows / 10))
    span=$rows
    [[ $capture != window ]] || span=$window_rows
    [[ $1 != clustered ]] || span=$count
    stride=$((span > count ? span / count : 1))
    window_start=$(date --utc +%F \
        --date="$first_day + $(((last_id - window_rows) * days_of_sales / rows)) days")
}

# tenth N: a condition for the Nth tenth of the changed rows. Each change takes other tenths.
tenth() {
    local start=$((($1 + change) % 10 * stride))
    echo "id % $((10 * stride)) BETWEEN $start AND $((start + stride - 1))"
}

# change_statements PICKED STAMP: nine tenths of the picked rows are updated, and a tenth as many are
# inserted. Where the cell sees deletes, a tenth are deleted or flagged.
change_statements() {
    local picked=$1 stamp=$2 day assignments="qty = qty + 1, updated_at = $2"
    day=$(day_of "$change")
    [[ $capture != batch ]] || assignments+=", batch_date = '$day'"
    echo "BEGIN; UPDATE items SET $assignments WHERE $picked AND NOT ($(tenth 0));"
    if [[ -n $traps_deletes ]]; then
        echo "DELETE FROM gone;"
        echo "INSERT INTO gone SELECT $key FROM items WHERE $picked AND $(tenth 0);"
    fi
    [[ -z $removes_rows ]] || echo "DELETE FROM items WHERE $picked AND $(tenth 0);"
    [[ -z $flags_deletes ]] || echo "UPDATE items SET deleted = 1, $assignments
                                      WHERE $picked AND $(tenth 5);"
    value_of[batch_date]="date('$day')" # It ends with the pipeline's subshell.
    echo "INSERT INTO items $(generated_rows $((last_id + 1)) $((last_id + count / 10)) "$stamp");"
    [[ -z $snapshot_batches ]] || echo "UPDATE items SET batch_date = '$day';"
    echo "COMMIT;"
}

# change_source WORK
change_source() {
    local count span stride picked seconds=$((12 * 86400 / planned_changes))
    size_change "$1"
    change_time=$(utc_time $((first_change + change * seconds)))
    change=$((change + 1))
    picked="id > $((last_id - span)) AND id % $stride = $((change % stride))"
    echo "OR $picked" >>"$work/source-touched"
    [[ $1 != half && -z $snapshot_batches ]] || : >"$work/source-rewritten"
    change_statements "$picked" "$("${source}_stamp" "$change_time" "id % $seconds")" | on_source
    last_id=$((last_id + count / 10))
    "${source}_rest" matrix_source
}
