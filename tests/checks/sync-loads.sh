# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with examples.
# Checks of sync's captures and strategies, and of mistakes in its flags.

check_current_state() {
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a'), (2, 'b'), (3, 'c')"
    loads '3 3 0 0 0' --strategy replace
    sqlite3 source.db "UPDATE t SET v = 'x' WHERE id = 1; DELETE FROM t WHERE id = 2"
    loads '2 0 1 1 1' --strategy replace
    sqlite3 source.db "DELETE FROM t"
    refuses empty --strategy replace
    holds 1,x 3,c
    loads '0 0 0 2 0' --strategy replace --allow-empty
    holds
}

check_snapshots() {
    local history=(--strategy history-full --untracked seen)
    start_with 'id INT PRIMARY KEY, v TEXT, seen INT' "(1, 'a', 0), (2, 'b', 0), (3, 'c', 0)"
    loads '3 3 0 0 0' "${history[@]}" --as-of 2024-03-01
    sqlite3 source.db "UPDATE t SET v = 'x' WHERE id = 1; DELETE FROM t WHERE id = 2;
                       UPDATE t SET seen = 7 WHERE id = 3"
    loads '2 1 1 1 0' "${history[@]}" --as-of 2024-03-03
    holds 1,a,0,2024-03-01,2024-03-03 1,x,0,2024-03-03,9999-12-31 2,b,0,2024-03-01,2024-03-03 \
        3,c,7,2024-03-01,9999-12-31
    refuses horizon "${history[@]}" --horizon 2024-03-03 --as-of 2024-03-02

    run 0 sync "${target[@]}" --show-as-of-sql 2024-03-02
    selects "SELECT id, v FROM ($(<out))" 1,a 2,b 3,c
    run 0 sync "${target[@]}" --audit
    sqlite3 target.db "INSERT INTO t VALUES (2, 'z', 0, '2024-03-02', '2024-03-04')"
    run 1 sync "${target[@]}" --audit
    expect "the audit" "$(<err)" 'sync: *overlap*'
}

check_batches() {
    local history=(--strategy history-deletes --key id --delete-flag op=D)
    start_with 'id INT, v TEXT, op TEXT, day TEXT' "(1, 'a', 'I', '20240301'),
        (1, 'b', 'U', '20240302'), (1, 'b', 'D', '20240304'), (2, 'c', 'I', '20240305')"
    loads '2 2 0 0 0' "${history[@]}" --batch day=20240301 --last-batch 20240303
    loads '1 0 0 1 0' "${history[@]}" --batch day=20240304
    holds 1,a,20240301,20240302 1,b,20240302,20240304
    loads '' "${history[@]}" --batch day --rewind 20240302
    holds 1,a,20240301,99991231
}

check_interval_settings() {
    start_with 'id INT, v TEXT, day DATE' "(1, 'a', '2024-03-01'), (1, 'b', '2024-03-05')"
    loads '2 2 0 0 0' --strategy history-events --key id --time-column day --time-type yyyymmdd \
        --open-end NULL --inclusive-ends --valid-from-column since --valid-to-column until \
        --current-column open
    selects "SELECT id, v, since, until, open FROM t" 1,a,20240301,20240304,0 1,b,20240305,NULL,1
}

check_takeover() {
    local history=(--strategy history-incremental --key id --open-end 3000-12-31)
    start_with 'id INT, v TEXT' "(1, 'x')"
    sqlite3 target.db "
        CREATE TABLE t (id INT, v TEXT, valid_from DATE, valid_to DATE,
                        PRIMARY KEY (id, valid_from));
        INSERT INTO t VALUES (1, 'a', '2024-03-01', '2024-03-03'),
                             (1, 'b', '2024-03-03', '3000-12-31')"
    loads 1 "${history[@]}" --loaded-dates 2024-03-01,2024-03-03 --as-of 2024-03-02
    holds 1,a,2024-03-01,2024-03-02 1,b,2024-03-03,3000-12-31 1,x,2024-03-02,2024-03-03
}

check_windows() {
    local overwrite=(--strategy overwrite --window day)
    local rows="('2024-01-31', 'a'), ('2024-02-01', 'b'), ('2024-03-01', 'c')"
    start_with 'day DATE, v TEXT' "$rows"
    loads '1 1' "${overwrite[@]}" --window-from 2024-02-01 --window-to 2024-03-01
    holds 2024-02-01,b

    # Where the days begin it is already March, so the window starts with February.
    overwrite+=(--window-last 1 --window-period months --time-zone +08:00
        --as-of '2024-02-29 20:00:00')
    start_with 'day DATE, v TEXT' "$rows"
    loads '3 3' "${overwrite[@]}"
    sqlite3 source.db "UPDATE t SET v = upper(v)"
    loads 2 "${overwrite[@]}"
    holds 2024-01-31,a 2024-02-01,B 2024-03-01,C
}

check_image() {
    local image=(--strategy upsert --cursor stamp --image --prune-days 3 --modification-number n
        --view news)
    start_with 'id INT PRIMARY KEY, v TEXT, n INT, stamp DATE' "(1, 'a', 0, date('now')),
        (2, 'b', 0, date('now')), (3, 'c', 0, date('now', '-7 days')), (4, 'd', 0, date('now'))"
    loads '4 4 0 0 0' "${image[@]}"
    # Row 3 lies before the prune period, and row 4 keeps its modification number.
    sqlite3 source.db "UPDATE t SET v = upper(v), n = id < 4; DELETE FROM t WHERE id = 2"
    loads '2 0 1 1 0' "${image[@]}"
    selects "SELECT id, v FROM t" 1,A 3,c 4,d
    source_selects "SELECT id, incload_operation FROM news ORDER BY 1" '1,U 2,D'
    loads '1 0 1 0 0' "${image[@]}" --reread-key 3
    selects "SELECT id, v FROM t" 1,A 3,C 4,d
    installed '*incload_d_*'
    run 0 sync "${both[@]}" "${image[@]}" --uninstall
    installed ''
}

check_related_table() {
    local both=("${sqlite_source[@]}" "${target[@]}" --strategy upsert --key id --cursor stamp
        --query "SELECT t.*, city FROM t LEFT JOIN towns USING (zip)"
        --related towns --related-join zip --related-cursor since --related-image)
    start_with 'id INT PRIMARY KEY, zip INT, stamp INT' "(1, 7, 1), (2, 8, 2), (3, 9, 9000)"
    sqlite3 source.db "CREATE TABLE towns (zip INT PRIMARY KEY, city TEXT, since DATE);
        INSERT INTO towns VALUES (7, 'Oslo', date('now')), (8, 'Rome', date('now')),
                                 (9, 'Bern', date('now'))"
    loads '3 3 0 0 0'
    sqlite3 source.db "UPDATE towns SET city = 'Lima' WHERE zip = 7;
                       DELETE FROM towns WHERE zip = 8"
    loads '2 0 2 0 0'
    selects "SELECT id, city FROM t" 1,Lima 2,NULL 3,Bern
}

check_subscription() {
    local set=("${sqlite_source[@]}" --subscribe shop) upsert=(--strategy upsert --subscribe shop)
    start_with 'id INT PRIMARY KEY, v TEXT' "(1, 'a'), (2, 'b'), (3, 'c')"
    refuses 'no change set' "${upsert[@]}" --dry-run
    installed ''
    loads '3 3 0 0 0' "${upsert[@]}"
    sqlite3 source.db "UPDATE t SET v = 'x' WHERE id = 1; DELETE FROM t WHERE id = 2"
    run 0 sync "${set[@]}" --show-subscribers
    expect "the subscribers" "$(<out)" $'shop\t2\t2*'
    loads '2 0 1 1 0' "${upsert[@]}"
    holds 1,x 3,c

    sqlite3 source.db "DELETE FROM t"
    refuses delete "${upsert[@]}" --delete-limit 0.5
    run 0 sync "${set[@]}" --discard
    sqlite3 source.db "INSERT INTO t VALUES (4, 'd')"
    loads '1 1 0 0 0' "${upsert[@]}"
    holds 1,x 3,c 4,d

    run 0 sync "${both[@]}" "${upsert[@]}" --uninstall
    run 0 sync "${set[@]}" --show-subscribers
    expect "the subscribers" "$(<out)" ''
    run 0 sync "${set[@]}" --unpublish
    installed ''
}

check_publishing_by_script() {
    local published=(--subscribe shop --published-columns 'id,v' --values both)
    local trail=(--strategy append --columns 'id,v' --subscribe shop --no-publish)
    start_with 'id INT PRIMARY KEY, v TEXT, seen INT' "(1, 'a', 0)"
    refuses 'no change set' "${trail[@]}"
    run 0 sync "${sqlite_source[@]}" --table t "${published[@]}" --show-publish-sql
    installed ''
    sqlite3 -bail source.db <out
    installed 'incload_*'
    loads '1 1' "${trail[@]}"
    sqlite3 source.db "UPDATE t SET seen = 1; UPDATE t SET v = 'b'"
    loads '2 2' "${trail[@]}"
    selects "SELECT incload_operation, id, v FROM t" O,1,a S,1,a U,1,b
}

check_publishing_for_a_role() {
    local both=(--source "$INCLOAD_TEST_POSTGRES" --table sync_roles --subscribe shop
        --source-state-schema sync_state)
    in_postgres "CREATE TABLE sync_roles (id INT PRIMARY KEY); CREATE SCHEMA sync_state"
    run 0 sync "${both[@]}" --role sync_reader --show-publish-sql
    expect "the script" "$(<out)" '*GRANT *sync_state*sync_reader*'
    in_postgres "DROP TABLE sync_roles; DROP SCHEMA sync_state"
}

check_log() {
    local both=(--source "$INCLOAD_TEST_POSTGRES" --table sync_log "${target[@]}" --strategy upsert
        --log sync_log --step 1) report_end=', "lag": 0'
    rm -f target.db*
    in_postgres "CREATE TABLE sync_log (id INT PRIMARY KEY, v TEXT);
                 INSERT INTO sync_log VALUES (1, 'a'), (2, 'b')"
    loads '2 2 0 0 0'
    in_postgres "UPDATE sync_log SET v = 'x' WHERE id = 1"
    in_postgres "DELETE FROM sync_log WHERE id = 2"
    in_postgres "INSERT INTO sync_log VALUES (3, 'c')"
    report_end=', "lag": [1-9]*([0-9])' says='*' loads '1 0 1 0 0' --dry-run
    holds 1,a 2,b
    report_end=', "lag": [1-9]*([0-9])' loads '1 0 1 0 0' --once
    holds 1,x 2,b
    loads '2 1 0 1 0'
    holds 1,x 3,c
    run 0 sync "${both[@]}" --uninstall
    no_slot_is_left
    in_postgres "DROP TABLE sync_log"
}

check_mistakes() {
    start_with 'id INT PRIMARY KEY, day DATE' "(1, '2024-03-01')"
    refuses '--strategy is required'
    refuses '--strategy cannot be "zip"' --strategy zip
    refuses '--batch takes COL=VALUE' --strategy upsert --batch day
    refuses '--last-batch needs --batch' --strategy upsert --last-batch 2024-03-01
    refuses '--cursor and --batch do not go together' --strategy upsert --cursor id --batch day=1
    refuses '--subscribe and --log do not go together' --strategy upsert --subscribe a --log b
    refuses '--image needs --cursor' --strategy upsert --image
    refuses '--related-join is required' --strategy upsert --cursor day --related t
    refuses PostgreSQL --strategy upsert --log slot
    refuses '--rewind and --audit do not go together' --rewind 2024-03-01 --audit
    refuses '--window needs --window-from' --strategy overwrite --window day
    refuses 'takes a whole number' --strategy overwrite --window day --window-last -1
    refuses 'give one of' --strategy upsert --procedure 'p()'
    refuses '--expression takes COL=SQL' --strategy upsert --expression day
    refuses '--constant cannot be "money"' --strategy upsert --constant a:money=1
    refuses '--timeout is given twice' --strategy upsert --timeout 1 --timeout 2
    refuses '--verify and --repair do not go together' --strategy upsert --verify --repair
    refuses '--dry-run and --uninstall do not go together' --strategy upsert --dry-run --uninstall
    refuses no_such_column --strategy upsert --key no_such_column
    refuses 'time column' --strategy history-events
    selects "SELECT name FROM sqlite_master WHERE name = 't'"
}
