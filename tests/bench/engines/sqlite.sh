# shellcheck shell=bash disable=SC2154 # See README.md.
# Between two SQLite files, the FILE of a function is a SELECT on the attached source instead.

# The last reader to close a file in WAL mode locks it for a moment.
sqlite_run() { sqlite3 -bail -tabs -nullvalue NULL -cmd '.timeout 60000' "$work/$1.db"; }

sqlite_create() { sqlite_drop "$1"; }
sqlite_drop() { rm -f "$work/$1".db*; }
sqlite_rest() { :; }

sqlite_make_source() {
    sqlite_create matrix_template
    sqlite_run matrix_template >/dev/null <<<"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        PRAGMA cache_size = -512000;
        CREATE TABLE items ($(sqlite_types "$(definitions "${columns[@]}")")
                            ${key:+, PRIMARY KEY ($key)});
        INSERT INTO items $(generated_rows 1 "$rows");
        CREATE INDEX by_update ON items (updated_at); PRAGMA journal_mode = WAL;"
    sqlite_restore_source
}

sqlite_restore_source() {
    sqlite_drop matrix_source
    cp "$work/matrix_template.db" "$work/matrix_source.db"
}

sqlite_drop_source() {
    sqlite_drop matrix_source
    sqlite_drop matrix_template
}

sqlite_connection() { echo "Driver=SQLite3;Database=$work/$1.db"; }

sqlite_types() {
    local definitions=${1//int[48]/integer}
    echo "${definitions//float8/real}"
}

sqlite_numbers() { echo "(SELECT value AS id FROM generate_series($1, $2))"; }
sqlite_stamp() { echo "datetime($(date --utc --date="$1" +%s) + ($2), 'unixepoch')"; }
sqlite_export() { echo "$1;"; }

# The shell cannot read a NULL, so the rows that it has just added are mended.
sqlite_import() {
    if [[ $transport == attach ]]; then
        echo "INSERT INTO $1 $2;"
        return
    fi
    echo "CREATE TEMP TABLE before_$1 AS SELECT coalesce(max(rowid), 0) AS last FROM $1;"
    printf '%s\n' '.mode ascii' '.separator "\t" "\n"' ".import $2 $1"
    [[ $1 != gone && ${#nullables[@]} != 0 ]] || return 0
    echo "UPDATE $1 SET $(each "# = nullif(#, 'NULL')" "${nullables[@]}")
        WHERE rowid > (SELECT last FROM before_$1) AND 'NULL' IN ($(each '#' "${nullables[@]}"));"
}

sqlite_begin() {
    [[ $transport != attach ]] || echo "ATTACH '$work/matrix_source.db' AS source;"
    echo "PRAGMA cache_size = -256000; PRAGMA temp_store = MEMORY; BEGIN;"
}

# An integer key is the table's own order. Any other is faster to index afterwards.
sqlite_first_load() {
    if [[ $2 == id ]]; then
        echo "CREATE TABLE fresh ($1, PRIMARY KEY (id));"
    else
        echo "CREATE TABLE fresh ($1);"
    fi
    sqlite_import fresh "$3"
    [[ $2 == id || -z $2 ]] || echo "CREATE UNIQUE INDEX by_key_$change ON fresh ($2);"
}

sqlite_swap() { echo "DROP TABLE IF EXISTS main.items; ALTER TABLE fresh RENAME TO items;"; }

# An attached source needs no copy, except that to join a delta's view history would be scanned.
sqlite_stage() {
    if [[ $transport != attach ]]; then
        echo "CREATE TEMP TABLE $1 ($2 ${4:+, PRIMARY KEY ($4)});"
        sqlite_import "$1" "$3"
    elif [[ $1 == delta && -n $is_history ]]; then
        sqlite_derive "$1" "$3"
    else
        echo "CREATE TEMP VIEW $1 AS $3;"
    fi
}

sqlite_derive() { echo "CREATE TEMP TABLE $1 AS $2;"; }
sqlite_differs() { echo "($1) IS NOT ($2)"; }

sqlite_upsert() {
    echo "INSERT INTO items SELECT * FROM $1 WHERE true
        ON CONFLICT ($key) DO UPDATE SET $(each '# = excluded.#' "${non_keys[@]}");"
}

sqlite_delete() {
    echo "DELETE FROM items
        WHERE rowid IN (SELECT t.rowid FROM $1 s CROSS JOIN items t ON $(same_key));"
}

sqlite_update() { echo "UPDATE items AS t SET $2 FROM $1 s WHERE $3;"; }
