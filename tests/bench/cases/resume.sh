# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# The run after a first load that was killed at 90%, against a first load that nothing disturbs.
resumable=(--resumable-from $((rows / 2)))

# sync shows its progress only on a terminal. Prints how many rows it had read.
load_until_killed() {
    local command process line
    printf -v command '%q ' "$build/examples/sync" --source "$source_odbc" --target "$target_odbc" \
        --table orders --into library_orders --strategy upsert --cursor updated_at "${resumable[@]}"
    {
        read -r -d $'\r' process
        while read -r -d $'\r' line; do
            [[ $line =~ ([0-9]+)\ of\ about && ${BASH_REMATCH[1]} -ge $((rows * 9 / 10)) ]] || continue
            kill -KILL "$process"
            echo "${BASH_REMATCH[1]}"
            return
        done
    } < <(SHELL=$BASH script --quiet --flush --command "echo \$\$; exec $command" /dev/null </dev/null)
    fail "the load ended before it could be killed; take more rows"
}

before_timing() {
    empty_target
    [[ $1 == library ]] || return 0
    read_before=$(load_until_killed)
    postgres_sql "$source_url" -c "UPDATE orders SET updated_at = updated_at + '1 s' WHERE id % 9973 = 1" \
        -c "DELETE FROM orders WHERE id = (SELECT min(id) FROM orders)"
}

library() { library_upsert "$source_odbc" "${resumable[@]}"; }
baseline() { into=base_orders library_upsert "$source_odbc" "${resumable[@]}"; }

after_timing() {
    [[ $1 == library && $(<"$work/output") =~ \"read\":\ ([0-9]+) ]] || return 0
    echo "  killed after $read_before rows; read twice: $(calculate %.1f%% \
        "100 * ($read_before + ${BASH_REMATCH[1]} - $rows) / $rows")"
}
