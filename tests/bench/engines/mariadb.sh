# shellcheck shell=bash disable=SC2154 # See README.md.

mariadb_run() {
    mariadb_sql "$1" --quick --raw --skip-column-names \
        --init-command="SET sql_mode = concat(@@sql_mode, ',PIPES_AS_CONCAT')"
}

mariadb_create() { mariadb_run mysql <<<"DROP DATABASE IF EXISTS $1; CREATE DATABASE $1"; }
mariadb_drop() { mariadb_run mysql <<<"DROP DATABASE IF EXISTS $1"; }

mariadb_rest() {
    mariadb_run "$1" >/dev/null <<<"ANALYZE TABLE items;
        FLUSH TABLES items FOR EXPORT; UNLOCK TABLES"
}

# With these off, InnoDB builds an empty table's index from sorted rows and keeps no undo log.
readonly mariadb_bulk="SET unique_checks = 0, foreign_key_checks = 0;"

mariadb_make_source() {
    mariadb_create matrix_source
    mariadb_run matrix_source <<<"$mariadb_bulk
        CREATE TABLE items ($(mariadb_types "$(definitions "${columns[@]}")")
                            ${key:+, PRIMARY KEY ($key)});
        INSERT INTO items $(generated_rows 1 "$rows");
        CREATE INDEX by_update ON items (updated_at)"
    mariadb_rest matrix_source
}

# Moves the table out while its database is made anew, so that nothing of a capture is left.
mariadb_clear_source() {
    mariadb_run mysql <<<"SELECT 'DROP TRIGGER ' || trigger_name || ';'
        FROM information_schema.triggers WHERE trigger_schema = 'matrix_source'" |
        mariadb_run matrix_source
    mariadb_run mysql <<<"CREATE OR REPLACE DATABASE matrix_template;
        RENAME TABLE matrix_source.items TO matrix_template.items;
        CREATE OR REPLACE DATABASE matrix_source;
        RENAME TABLE matrix_template.items TO matrix_source.items;
        DROP DATABASE matrix_template; DROP INDEX IF EXISTS by_range ON matrix_source.items"
}

# A table cannot be copied as files, so the rows that were touched are generated again.
mariadb_restore_source() {
    if [[ -f $work/source-rewritten ]]; then
        mariadb_make_source
        return
    fi
    mariadb_clear_source
    mariadb_run matrix_source <<<"DELETE FROM items WHERE updated_at >= '$first_change_time';
        INSERT IGNORE INTO items $(generated_rows 1 "$rows") WHERE false $(<"$work/source-touched")"
    mariadb_rest matrix_source
}

mariadb_drop_source() { mariadb_drop matrix_source; }

mariadb_connection() { with_database "$INCLOAD_TEST_MARIADB" "$1"; }
mariadb_types() { echo "${1//timestamp/datetime(6)}"; }
mariadb_numbers() { echo "(SELECT seq AS id FROM seq_$1_to_$2)"; }
mariadb_stamp() { echo "timestamp '$1' + INTERVAL ($2) SECOND"; }
mariadb_export() { echo "$1;"; }

# Where values may be quoted, the bare word NULL is read as NULL.
mariadb_import() {
    echo "LOAD DATA LOCAL INFILE '$2' INTO TABLE $1 CHARACTER SET utf8mb4 FIELDS ENCLOSED BY '\"';"
}

mariadb_begin() { echo "SET autocommit = 0;"; }

mariadb_first_load() {
    echo "$mariadb_bulk CREATE TABLE fresh ($1 ${2:+, PRIMARY KEY ($2)}) COLLATE utf8mb4_bin;"
    mariadb_import fresh "$3"
}

mariadb_swap() { echo "DROP TABLE IF EXISTS items; RENAME TABLE fresh TO items;"; }

mariadb_stage() {
    echo "CREATE TEMPORARY TABLE $1 ($2 ${4:+, PRIMARY KEY ($4)})
        ENGINE MyISAM COLLATE utf8mb4_bin;"
    mariadb_import "$1" "$3"
}

mariadb_derive() { echo "CREATE TEMPORARY TABLE $1 ENGINE MyISAM AS $2;"; }
mariadb_differs() { echo "NOT (($1) <=> ($2))"; }

mariadb_upsert() {
    echo "INSERT INTO items SELECT * FROM $1 s
        ON DUPLICATE KEY UPDATE $(each 'items.# = s.#' "${non_keys[@]}");"
}

mariadb_delete() { echo "DELETE t FROM $1 s STRAIGHT_JOIN items t ON $(same_key);"; }
mariadb_update() { echo "UPDATE $1 s STRAIGHT_JOIN items t SET t.$2 WHERE $3;"; }
