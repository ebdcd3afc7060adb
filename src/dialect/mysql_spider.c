/* What differs for a target of MariaDB's Spider engine; table/spread.h lists the macros. */
#include "dialect/dialect.h"

const il_macro il_spider_macros[] = {
    {"describe_spread",
     "SELECT NULL, NULL, CASE"
     "  WHEN NOT @@spider_support_xa THEN 'its shards cannot commit together while"
     " spider_support_xa is off; start the server with it on'"
     "  WHEN EXISTS (SELECT 1 FROM information_schema.columns"
     "                WHERE $is_this_table AND data_type IN ('float', 'bit'))"
     "  THEN 'Spider rounds a FLOAT on its way to a shard, and cannot find a row by a BIT; make"
     " such columns DOUBLE or integers'"
     "  WHEN $has_lossy_parameter THEN 'its comments have Spider hide errors or rows;"
     " remove error_read_mode, error_write_mode, direct_dup_insert, internal_limit and"
     " internal_offset from them' END",
     NULL},
    /* A table's own parameters win over the session's. */
    {"has_lossy_parameter",
     "EXISTS (SELECT 1 FROM information_schema.tables WHERE $is_this_table"
     "           AND table_comment REGEXP $lossy_parameters)"
     " OR EXISTS (SELECT 1 FROM information_schema.partitions WHERE $is_this_table"
     "               AND partition_comment REGEXP $lossy_parameters)",
     NULL},
    {"is_this_table", "table_schema = $schema_name AND table_name = $table_name", NULL},
    {"lossy_parameters",
     "'(^|[ ,])(erm|error_read_mode|ewm|error_write_mode|ddi|direct_dup_insert|ilm|internal_limit"
     "|ios|internal_offset) *.[1-9]'",
     NULL},

    {"spread_session", "SET $commit_together, $hide_nothing, $read_sparingly", NULL},
    /* By default the shards commit one after the other. And a transaction is named after its
     * session alone, so that one which failed would stand in the way of the next. */
    {"commit_together",
     "spider_internal_xa = 1, spider_internal_xa_id_type = 1, spider_force_commit = 0,"
     " spider_xa_register_mode = 1, spider_use_consistent_snapshot = 0, spider_casual_read = 0,"
     " spider_sync_autocommit = 1, spider_sync_trx_isolation = 1",
     NULL},
    /* An aggregate that is left to the shards comes back wrong inside a correlated subquery. */
    {"hide_nothing",
     "spider_sync_sql_mode = 1, spider_error_read_mode = 0, spider_error_write_mode = 0,"
     " spider_direct_dup_insert = 0, spider_internal_offset = 0,"
     " spider_internal_limit = 9223372036854775807, spider_direct_aggregate = 0,"
     " spider_disable_group_by_handler = 1, spider_use_cond_other_than_pk_for_update = 0",
     NULL},
    /* Old statistics make a table that was just filled seem worth scanning. And a search for one
     * row would fetch two at a time, each pair by its offset. */
    {"read_sparingly",
     "spider_sts_interval = 0, spider_sts_bg_mode = 0, spider_crd_interval = 0,"
     " spider_crd_bg_mode = 0, spider_semi_split_read = 1000",
     NULL},
    {"spread_saved",
     "SELECT CONCAT('SET ', GROUP_CONCAT(variable_name, ' = ', variable_value))"
     "  FROM information_schema.session_variables"
     " WHERE LOCATE(CONCAT(' ', variable_name, ' = '), $coming)",
     NULL},

    /* Spider notes each commit while it is under way, and never takes up one that broke off. */
    {"unsettled",
     "SELECT GROUP_CONCAT(xid) FROM ("
     "    SELECT CONCAT(LEFT(data, gtrid_length), '/', SUBSTR(data, gtrid_length + 1,"
     " bqual_length)) AS xid"
     "      FROM mysql.spider_xa WHERE status IN ('PREPARED', 'COMMIT')) noted"
     " WHERE COALESCE(FIND_IN_SET(xid, CAST($earlier AS BINARY)), 1)",
     NULL},
    {"how_to_settle",
     "end what XA RECOVER lists on each shard as mysql.spider_xa says, and delete its row there",
     NULL},
    {"commit_refusal", "12606", NULL},
    {"commit_remedy",
     "; Spider tells the shards of a transaction apart by their host alone, so give each a host"
     " name or an address of its own",
     NULL},

    /* There are no savepoints once Spider has joined the transaction. Rows that a stage refuses
     * then fail the run, as going back to the savepoint does. */
    {"savepoint", "BEGIN NOT ATOMIC DECLARE EXIT HANDLER FOR 1178 DO 0; SAVEPOINT incload; END",
     NULL},
    {"release",
     "BEGIN NOT ATOMIC DECLARE EXIT HANDLER FOR 1305 DO 0; RELEASE SAVEPOINT incload; END", NULL},

    {"miscounts_deletes", "", NULL},
    {"keeps_its_columns", "", NULL},
    {NULL, NULL, NULL},
};
