/* Where MySQL differs from MariaDB, whose SQL mysql.c and mysql_driver.c have. */
#include "dialect/dialect.h"

const il_macro il_mysql_server_macros[] = {
    /* Since 9.6, MD5 is an optional component. */
    {"hashed", "SHA2($1, 256)", NULL},
    {"exact_collation", " COLLATE utf8mb4_0900_bin", NULL},
    {"foreign_types", " uuid inet4 inet6 ", NULL},

    /* This changes nothing, and is refused inside a transaction. */
    {"in_transaction", "SET @@transaction_read_only = @@transaction_read_only", NULL},
    {"waiting_at_most", "", NULL},
    {"shorten_waits", "SET innodb_lock_wait_timeout = $seconds", NULL},
    {"restore_waits", "SET innodb_lock_wait_timeout = DEFAULT", NULL},

    /* It hides a table's triggers from a user who may not create any. */
    {"takes_upserts", "SELECT 0", NULL},

    {"opens_temporary_once", "", NULL},
    /* Stored statistics lag behind a stage that has just been filled, and hide its index. */
    {"stage_options", " ENGINE=InnoDB STATS_PERSISTENT=0", NULL},
    /* A named stage that a crash left is known only by the start of its name. */
    {"is_sought_table",
     "($named(table_name, $table_name)"
     " OR LEFT($table_name, 14) = 'incload_stage_' AND LOCATE($table_name, table_name) = 1)",
     NULL},
    {"encloses_defaults", "", NULL},
    {"reread", "(SELECT * FROM $1 LIMIT 18446744073709551615)", NULL},
    /* In 8.0, (a, b) NOT IN a derived table can forget to compare b. */
    {"among",
     "EXISTS (SELECT 1 FROM $reread(($1) listed) incload_row"
     " WHERE $key[incload_row.# = $2.#][ AND ])",
     NULL},
    {"not_among", "NOT $among($1, $2)", NULL},
    {"lacks_arrays", "", NULL},

    /* It has no sequences, and by default its AUTO_INCREMENT locks no table. */
    {"create_order", "DO 0", NULL},
    {"numbered", "AUTO_INCREMENT", NULL},
    {"last_number", "LAST_INSERT_ID()", NULL},
    /* The catalog heeds the rights of a function's owner, and not those of a view's. */
    {"drop_checker", "DROP FUNCTION IF EXISTS $watch", NULL},
    {"create_checker", "CREATE FUNCTION $watch() RETURNS int READS SQL DATA RETURN $is_sound",
     NULL},

    {"list_json_columns", "SELECT 1 LIMIT 0", NULL},
    {"spool_fill",
     "INSERT INTO $spool ($selected) SELECT $selected[$expr] FROM $source WHERE $wanted", NULL},
    {"spool_leaves_snapshot", "", NULL},
    {NULL, NULL, NULL},
};
