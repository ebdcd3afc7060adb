/* The audit of a history table. */
#include "suites.h"

#define AUDITED HISTORY(FULL), .key = "id"
#define SOUND_ROWS "1,a,@d1,@d2; 1,b,@d2,@d4; 1,b,@d7,@end; 2,a,@d1,@d3"

static void step_audit_fails(fixture *f, const step *self)
{
    expect_failure(fixture_audit(f), (incload_status)self->number, self->text);
}

static void step_fault(fixture *f, const step *self)
{
    rows_insert(f->target, "loaded", self->text);
    expect_failure(fixture_audit(f), INCLOAD_ERROR_DATA, "4711");
    database_run(f->target, "DELETE FROM loaded WHERE id = 4711");
}

static void expect_no_other_table(fixture *f)
{
    expect_text("the tables", list_join(database_list_tables(f->target), ", "), "loaded");
}

static void ask_for_sql_wrongly(fixture *f)
{
    fixture_connect(f);
    const incload_strategy *strategy = fixture_strategy(f);
    const struct {
        const char *table;
        const char *time;
        incload_status status;
    } cases[] = {
        {"missing", "2020-01-01", INCLOAD_ERROR_NOT_FOUND},
        {"loaded", NULL, INCLOAD_ERROR_USAGE},
        {"loaded", "2020-01-01' OR '1' = '1", INCLOAD_ERROR_USAGE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *sql = NULL;
        expect_failure(incload_history_get_as_of_sql(&sql, f->target_db, cases[i].table, strategy,
                                                     cases[i].time, &last_error),
                       cases[i].status, "");
        EXPECT(sql == NULL);
    }
}

static void audit_with_null_arguments(fixture *f)
{
    fixture_connect(f);
    const incload_strategy *strategy = fixture_strategy(f);
    expect_failure(incload_history_audit(NULL, "loaded", strategy, &last_error),
                   INCLOAD_ERROR_USAGE, "");
    expect_failure(incload_history_audit(f->target_db, NULL, strategy, &last_error),
                   INCLOAD_ERROR_USAGE, "");
}

#define AUDIT_FAILS(status, words) STEP(step_audit_fails, .number = (status), .text = (words))

/* Add versions of the key 4711, expect the audit to name it, and take them out again. */
#define FAULT(rows) STEP(step_fault, .text = (rows))

static const scenario scenarios[] = {
    {"each kind of fault is found, and nothing is written",
     BOTH_DIALECTS,
     {AUDITED},
     {
         OLD_HISTORY("DATE", SOUND_ROWS),
         AUDIT_PASSES,
         FAULT("4711,empty,@d2,@d2"),
         FAULT("4711,backwards,@d3,@d2"),
         FAULT("4711,overlapping,@d1,@d3; 4711,b,@d2,@d4"),
         FAULT("4711,enclosing,@d1,@d9; 4711,b,@d3,@d4"),
         FAULT("4711,twice,@d1,@d2; 4711,twice,@d1,@d2"),
         FAULT("4711,open,@d1,@end; 4711,open too,@d2,@end"),
         FAULT("4711,no start,NULL,@d2"),
         FAULT("4711,no end,@d1,NULL"),
         AUDIT_PASSES,
         TARGET_HOLDS(SOUND_ROWS),
         CALL(expect_no_other_table),
     }},
    {"with inclusive ends and an open end of NULL",
     BOTH_DIALECTS,
     {AUDITED, .inclusive = true, .open_end = "NULL"},
     {
         OLD_HISTORY("DATE", "1,a,@d1,@d1; 1,b,@d2,NULL"),
         AUDIT_PASSES,
         FAULT("4711,empty,@d2,@d1"),
         FAULT("4711,half-open,@d1,@d2; 4711,b,@d2,NULL"),
         FAULT("4711,open,@d1,NULL; 4711,open too,@d2,NULL"),
         FAULT("4711,open,@d1,NULL; 4711,later,@d3,@d4"),
         FAULT("4711,other end,@d1,@end"),
     }},
    {"another open end is a fault",
     BOTH_DIALECTS,
     {AUDITED, .inclusive = true},
     {
         OLD_HISTORY("CHAR(8)", "4711,a,20200101,20200131; 4711,b,20200201,30001231"),
         AUDIT_FAILS(INCLOAD_ERROR_DATA, "4711"),
         SWITCH_TO(AUDITED, .open_end = "30001231"),
         AUDIT_PASSES, /* A gap of one day is sound; only a takeover doubts it. */
         SWITCH_TO(AUDITED, .open_end = "30001231", .inclusive = true),
         AUDIT_PASSES,
     }},
    {"the key is by default the table's, without its interval columns",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         TARGET_TABLE(
             "id INTEGER, part INTEGER, valid_from DATE, valid_to DATE, PRIMARY KEY (id, part, valid_from)",
             ""),
         AUDIT_PASSES,
         IN_TARGET("INSERT INTO loaded VALUES (1, 1, '@d1', '@end'), (1, 2, '@d1', '@end')"),
         AUDIT_PASSES,
         FAULT("4711,1,@d1,@end; 4711,1,@d2,@end"),
     }},
    {"bad input",
     EACH_ENGINE,
     {HISTORY(FULL)},
     {
         AUDIT_FAILS(INCLOAD_ERROR_NOT_FOUND, "loaded"),
         OLD_HISTORY("DATE", SOUND_ROWS),
         AUDIT_FAILS(ANY_FAILURE, "key"),
         SWITCH_TO(HISTORY(FULL), .key = "missing"),
         AUDIT_FAILS(INCLOAD_ERROR_NOT_FOUND, "missing"),
         SWITCH_TO(AUDITED, .control = {[INCLOAD_COLUMN_VALID_TO] = "missing"}),
         AUDIT_FAILS(INCLOAD_ERROR_NOT_FOUND, "missing"),
         SWITCH_TO(AUDITED),
         CALL(audit_with_null_arguments),
         CALL(ask_for_sql_wrongly),
     }},
};

void add_audit_tests(void)
{
    add_group((group){GROUP("audit", scenarios)});
}
