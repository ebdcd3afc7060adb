# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with the other files here.
# What follows from a cell's strategy and capture. A trait is `yes` or empty.
#
#   is_history         the target keeps versions
#   is_feed            the capture is an image, a subscription or the log
#   flags_deletes      a change flags some rows as deleted
#   removes_rows       a change deletes some rows
#   traps_deletes      the capture reports those, so the baseline is given their keys
#   snapshot_batches   each batch has all the rows

readonly open_day=9999-12-31

define_traits() {
    is_history='' is_feed='' flags_deletes='' removes_rows='' traps_deletes='' snapshot_batches=''
    [[ $strategy != history-* ]] || is_history=yes
    [[ ! $capture =~ image|subscription|log ]] || is_feed=yes
    [[ $strategy != *-deletes || -n $is_feed ]] || flags_deletes=yes
    [[ -z $is_feed || ! $strategy =~ upsert|append|history-(deletes|events) ]] || traps_deletes=yes
    if needs_snapshot "$strategy" || [[ $strategy == overwrite || -n $traps_deletes ]]; then
        removes_rows=yes
    fi
    if needs_snapshot "$strategy" && [[ $capture == batch ]]; then
        snapshot_batches=yes
    fi
}

# Sets `stored` to the source's columns that the target has, and what history needs beside them.
define_target() {
    local name
    stored=() time_column='' time_type=date open_end=$open_day
    if [[ $strategy == history-events ]]; then
        time_column=updated_at time_type=timestamp open_end="$open_day 00:00:00"
        [[ -z $is_feed ]] || time_column=incload_changed_at # A deleted row has no other time.
    fi
    for name in "${columns[@]}"; do
        case $is_history:$name in
        yes:deleted) [[ -z $flags_deletes ]] || continue ;;
        yes:batch_date) [[ $capture != batch ]] || continue ;;
        yes:"$time_column") continue ;;
        esac
        stored+=("$name")
    done
    is_live=true
    [[ -z $flags_deletes ]] || is_live="deleted = 0"
}
