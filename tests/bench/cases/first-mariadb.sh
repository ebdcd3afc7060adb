# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A first load from MariaDB, against pgloader.
goal=0.33

# pgloader is asked for the table that the library makes: the same types, and no index but the key.
prepare() {
    copy_source_to_mariadb
    cat >"$work/orders.load" <<END
LOAD DATABASE FROM $mariadb_url INTO $target_url
WITH create tables, create no indexes, no foreign keys, on error stop
CAST type datetime to timestamp drop typemod
ALTER TABLE NAMES MATCHING 'orders' RENAME TO 'base_orders'
ALTER SCHEMA 'bench_source' RENAME TO 'public'
AFTER LOAD DO \$\$ ALTER TABLE base_orders ADD PRIMARY KEY (id); \$\$;
END
}

before_timing() { empty_target; }
library() { library_upsert "$mariadb_odbc"; }

baseline() {
    pgloader --quiet --root-dir "$work/pgloader" --summary summary.txt \
        "$work/orders.load" | sed '/ LOG /d'
}
