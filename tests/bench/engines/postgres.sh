# shellcheck shell=bash disable=SC2154 # See README.md.

postgres_run() { postgres_sql "${source_url%/*}/$1"; }
postgres_create() { recreate_database "$1"; }
postgres_drop() { postgres_run postgres <<<"DROP DATABASE IF EXISTS $1 WITH (FORCE)"; }
postgres_rest() { postgres_run "$1" <<<"VACUUM ANALYZE items"; }

postgres_make_source() {
    postgres_create matrix_template
    postgres_run matrix_template <<<"SET maintenance_work_mem = '512MB';
        CREATE TABLE items ($(definitions "${columns[@]}"));
        INSERT INTO items $(generated_rows 1 "$rows");
        $(postgres_add_key items "$key");
        CREATE INDEX by_update ON items (updated_at);
        VACUUM (FREEZE, ANALYZE) items"
    postgres_restore_source
}

postgres_restore_source() {
    recreate_database matrix_source "TEMPLATE matrix_template STRATEGY FILE_COPY"
}

postgres_drop_source() {
    postgres_drop matrix_source
    postgres_drop matrix_template
}

postgres_connection() { with_database "$INCLOAD_TEST_POSTGRES" "$1"; }
postgres_types() { echo "$1"; }
postgres_numbers() { echo "(SELECT generate_series($1::int8, $2) AS id)"; }
postgres_stamp() { echo "timestamp '$1' + ($2) * interval '1 s'"; }
postgres_add_key() { [[ -z $2 ]] || echo "ALTER TABLE $1 ADD PRIMARY KEY ($2)"; }

postgres_copy_format() {
    if [[ ${transport:-} == binary ]]; then echo "FORMAT binary"; else echo "NULL 'NULL'"; fi
}

postgres_export() { echo "COPY ($1) TO STDOUT ($(postgres_copy_format));"; }
postgres_import() { echo "\\copy $1 FROM '$2' ($(postgres_copy_format)${3:-})"; }

postgres_begin() {
    echo "SET work_mem = '256MB'; SET temp_buffers = '512MB'; SET jit = off; BEGIN;"
}

postgres_first_load() {
    echo "CREATE TABLE fresh ($1);"
    postgres_import fresh "$3" ", FREEZE"
    echo "$(postgres_add_key fresh "$2");"
}

postgres_swap() { echo "DROP TABLE IF EXISTS items; ALTER TABLE fresh RENAME TO items;"; }

postgres_stage() {
    echo "CREATE TEMP TABLE $1 ($2);"
    postgres_import "$1" "$3"
    echo "ANALYZE $1 ($key);"
}

postgres_derive() { echo "CREATE TEMP TABLE $1 AS $2; ANALYZE $1 ($key);"; }
postgres_differs() { echo "($1) IS DISTINCT FROM ($2)"; }

postgres_upsert() {
    echo "MERGE INTO items t USING $1 s ON $(same_key)
        WHEN MATCHED THEN UPDATE SET $(each '# = s.#' "${non_keys[@]}")
        WHEN NOT MATCHED THEN INSERT VALUES (s.*);"
}

postgres_delete() { echo "DELETE FROM items t USING $1 s WHERE $(same_key);"; }
postgres_update() { echo "UPDATE items t SET $2 FROM $1 s WHERE $3;"; }
