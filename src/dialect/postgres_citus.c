/* What differs for a target that Citus has distributed; table/spread.h lists the macros. */
#include "dialect/dialect.h"

const il_macro il_citus_macros[] = {
    /* A table that Citus only keeps track of is in no group, and is a plain one. */
    {"describe_spread",
     "SELECT column_to_column_name(logicalrelid, partkey), colocationid,"
     "       CASE WHEN partmethod IN ('a', 'r') THEN 'it is distributed by append or range, so no"
     " stage can be co-located with it; distribute it by hash' END,"
     "       EXISTS (SELECT FROM pg_dist_shard s JOIN pg_dist_placement USING (shardid)"
     "                WHERE s.logicalrelid = p.logicalrelid"
     "                  AND groupid = (SELECT groupid FROM pg_dist_local_group))::int"
     "  FROM pg_catalog.pg_dist_partition p"
     " WHERE logicalrelid = $relation::regclass AND (colocationid <> 0 OR partmethod <> 'n')",
     NULL},
    /* A worker's session knows nothing of the settings of ours, unless they are passed on. Citus
     * passes on all the text that holds a SET, which outside a block may have the driver's own. */
    {"spread_transaction",
     "DO 'BEGIN SET LOCAL citus.propagate_set_commands = local;"
     " SET LOCAL TimeZone = ''UTC''; SET LOCAL IntervalStyle = postgres;"
     " SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; SET LOCAL jit = off;"
     " SET LOCAL random_page_cost = 1; SET LOCAL default_statistics_target = 10;"
     " SET LOCAL citus.propagate_set_commands = none; END'",
     NULL},
    /* Citus would not quote the names of columns; and it refuses to analyze once the transaction
     * has used a shard that is the coordinator's own. */
    {"analyze", "ANALYZE $stage", NULL},
    {"analyze_beside_shards", "SELECT", NULL},

    /* The coordinator lists those that it has committed. */
    {"unsettled",
     "SELECT string_agg(t.gid, ',') FROM pg_catalog.pg_dist_transaction t"
     " WHERE t.gid = ANY (string_to_array(("
     "       SELECT string_agg(result, ',') FROM run_command_on_workers("
     "              'SELECT string_agg(gid, '','') FROM pg_prepared_xacts') WHERE success), ','))"
     "   AND coalesce(t.gid = ANY (string_to_array($earlier, ',')), true)",
     NULL},
    {"settle",
     "DO 'BEGIN IF has_function_privilege(''recover_prepared_transactions()'', ''EXECUTE'')"
     " THEN PERFORM recover_prepared_transactions(); END IF; END'",
     NULL},
    {"how_to_settle",
     "Citus ends it within citus.recover_2pc_interval, so try again then, or have a superuser call"
     " recover_prepared_transactions",
     NULL},

    {"scatter",
     "SELECT CASE repmodel WHEN 't' THEN create_reference_table($relation)"
     "       ELSE create_distributed_table($relation, $spread_column,"
     " colocate_with => $spread_target) END"
     "  FROM pg_catalog.pg_dist_partition WHERE logicalrelid = $spread_target::regclass",
     NULL},
    {"gather", "SELECT undistribute_table($relation)", NULL},
    {"on_each_node", "$placing[PARTITION BY #]", NULL},
    /* Citus refuses a condition of an UPDATE or DELETE that depends on a setting, as the text of an
     * array or a stamp does, unless it is in a subquery. A worker's planner takes it out again. */
    {"changed_if", "EXISTS (SELECT WHERE $1)", NULL},

    /* A temporary table cannot be distributed. This one never outlives its transaction. */
    {"temporary", "$schema.$1", NULL},
    {"create_temporary", "DROP TABLE IF EXISTS $table; CREATE UNLOGGED TABLE $table ($definitions)",
     NULL},
    {"drop_temporary", "DROP TABLE $table", NULL},
    {NULL, NULL, NULL},
};
