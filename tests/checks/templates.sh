# shellcheck shell=bash disable=SC2154 # Variables come from examples.
# Checks of the short examples, by the rows that they print.

# printed LABEL ROW...: the last lines with that label that a template printed in a row.
printed() {
    local rows
    rows=$(tac out | sed -n "/^  $1:/,\$p" | sed "/^  $1:/!Q; s/^  $1://; s/ [a-z_]*=//g" |
        tac | xargs)
    expect "the last $1" "$rows" "${*:2}"
}

# ends_with TEMPLATE ROW...: the target, as the last step printed it.
ends_with() {
    run 0 "$1"
    printed target "${@:2}"
}

check_templates() {
    ends_with replace 1,35
    ends_with upsert 1,paid,2024-03-03 2,new,2024-03-02
    ends_with append '2024-03-01 09:55:00,/help' '2024-03-01 10:00:00,/cart' \
        '2024-03-01 10:00:00,/home'
    ends_with history-full 1,10,2024-03-01,2024-03-02 1,11,2024-03-02,2024-03-03 \
        1,12,2024-03-03,9999-12-31 2,20,2024-03-01,2024-03-02
    ends_with history-incremental 1,5,20240301,20240302 1,6,20240302,20240303 \
        1,5,20240303,99991231 2,8,20240301,99991231
    ends_with history-deletes 1,10,20240301,20240302 1,20,20240302,20240303 1,30,20240305,99991231
    ends_with history-full-deletes 1,5,2024-03-01,2024-03-02 1,5,2024-03-03,9999-12-31 \
        2,7,2024-03-01,2024-03-03 3,9,2024-03-01,9999-12-31
    ends_with history-events 1,Oslo,20240301,20240302 1,Rome,20240302,20240303 \
        1,Bern,20240303,20240304 1,Rome,20240304,20240305 1,Lima,20240305,99991231
    ends_with batch-dates 1,9,20240303 2,4,20240301
}

# check_capture_templates [SOURCE TARGET]
check_capture_templates() {
    run 0 image "$@"
    printed increment 2,NULL,D
    printed target 1,won
    run 0 subscription "$@"
    printed target 2,19
    printed status 'incload_demo_stock_copy,0,NULL incload_demo_stock_trail,3,2*'
    printed trail S,1,10 I,2,20 U,2,19 D,1,10
    run 0 views "${@:1:1}"
    all_printed window I,1,2 U,1,3 D,1,3
    run 0 related-tables "$@"
    printed read 2
    printed target 1,7,Lima,2024-03-01 2,8,Rome,2024-02-10 3,7,Lima,2024-03-03
    run 0 job "$@"
    printed target blue,10 blue,11
}

check_minimal_template() {
    local connections=("${sqlite_source[1]}" "${target[1]}")
    start_with 'id INT PRIMARY KEY, v TEXT, updated_at DATE' "(1, 'a', '2024-03-01')"
    run 1 minimal "${connections[@]}"
    expect "the message" "$(<err)" '*orders*'
    sqlite3 source.db "ALTER TABLE t RENAME TO orders"
    run 0 minimal "${connections[@]}"
    selects "SELECT * FROM dw_orders" 1,a,2024-03-01
}

check_log_template() {
    run 0 log "$INCLOAD_TEST_POSTGRES"
    printed target 1,asp 4,bee
    no_slot_is_left
    run 1 log
    expect "the message" "$(<err)" 'log: *PostgreSQL*'
}

# all_printed LABEL ROW...: every line with that label, in order.
all_printed() {
    expect "each $1" "$(sed -n "/^  $1:/{s///; s/ [a-z_]\+=//g; p}" out | xargs)" "${*:2}"
}

# check_host_templates [SOURCE TARGET]
check_host_templates() {
    run 0 queue "${@:2}"
    all_printed read 2 3
    all_printed offset 2 5
    printed target 1,21.5 2,18.5 3,-5.5
    run 0 reader "$@"
    all_printed received 1,Oslo 2,Rome 2,Rome 1,Bern
    run 0 transform "$@"
    printed target 1,one.test,10,north 2,two.test,21,north
    all_printed rejected 'id = 2,*not an address'
    run 0 drift "$@"
    printed refused '*colour*'
    printed 'would update' 2
    printed still 1,2024-01-01 2,2024-03-01
    printed target 1,2024-01-01,grey 2,2024-03-01,grey
    run 0 verify "$@"
    all_printed missing 4
    all_printed extra 1
    all_printed differing 2
    printed equal yes
    printed target 2,21,2024-01-01 3,30,2024-03-01 4,40,2023-01-01
    run 0 control "$@"
    expect "the output" "$(<out)" \
        '*  timed out: *  cancelled: *  trying again: *  progress: *, 4 of about *  log: *'
    printed target 1 2 3 4
}

check_procedure_template() {
    local source
    for source in "$INCLOAD_TEST_POSTGRES" "$INCLOAD_TEST_MARIADB"; do
        run 0 procedure "$source"
        printed target 1,30,2024-03-03 2,40,2024-03-02
    done
    run 1 procedure
    expect "the message" "$(<err)" 'procedure: *PostgreSQL*'
}
