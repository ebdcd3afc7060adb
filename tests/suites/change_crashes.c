/* Change captures under processes that die, connections that drop, and open transactions. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/processes.h"
#include "support/rivals.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

static list loaded_rows(fixture *f)
{
    return rows_of_table(f->target, "loaded", NULL);
}

static void update_insert_and_delete(fixture *f, incload_step round)
{
    database_run_with(f->source,
                      "UPDATE items SET name = 'v#' WHERE id = 1;\n"
                      "INSERT INTO items VALUES (100 + #, 'new', '@now');\n"
                      "DELETE FROM items WHERE id = 99 + #",
                      text_format("%d", round));
}

static void crash_after_each_step(fixture *f)
{
    for (incload_step last = INCLOAD_STEP_BEGIN; last <= INCLOAD_STEP_COMMIT; last++) {
        list before = loaded_rows(f);
        update_insert_and_delete(f, last);
        crash_after(f, last);
        if (last == INCLOAD_STEP_COMMIT) {
            expect_target_to_follow(f);
        } else {
            expect_rows("the target after a crash", loaded_rows(f), before);
        }
        load_and_follow(f);
    }
}

static void expect_each_row_once(fixture *f)
{
    expect_rows("the trail", rows_of_table(f->target, fixture_target_table(f), "id,name"),
                rows_of_table(f->source, "items", "id,name"));
}

static void crash_in_each_step_of_a_first_load(fixture *f)
{
    for (incload_step last = INCLOAD_STEP_BEGIN; last <= INCLOAD_STEP_COMMIT; last++) {
        f->settings.into = f->settings.feed = text_format("attempt%d", last);
        f->pipeline = NULL;
        fixture_pipeline(f);
        crash_after(f, last);
        rows_insert(f->source, "items", text_format("%d,new,@now", 100 + last));
        fixture_load(f);
        expect_each_row_once(f);
    }
}

static void keep_the_library_from_the_source(fixture *f)
{
    if (f->route.source == &sqlite) {
        database_run(f->source, "BEGIN IMMEDIATE");
    } else {
        database_end_other_sessions(f->source);
    }
}

static void let_the_library_back(fixture *f)
{
    if (f->route.source == &sqlite) {
        database_run(f->source, "ROLLBACK");
    }
    fixture_restart(f);
}

static const char *logged_successes(fixture *f)
{
    return rows_of_query(f->target, "SELECT count(*) FROM incload_log WHERE outcome = 'success'")
        .items[0];
}

/* Both happen in one call, so the child is cut off from the source, and killed once it commits. */
static void crash_between_commit_and_acknowledgement(fixture *f)
{
    long before = strtol(logged_successes(f), NULL, 10);
    pid_t child = process_fork();
    if (child == 0) {
        incload_run *run = run_on_new_connections(f, INCLOAD_STEP_MERGE);
        (void)raise(SIGSTOP);
        const incload_error *error =
            expect_failure(run_step(run, INCLOAD_STEP_COMMIT), ANY_FAILURE, "");
        EXPECT(incload_error_get_step(error) == INCLOAD_STEP_ACKNOWLEDGE);
        (void)raise(SIGKILL);
    }
    int status = process_wait(child);
    EXPECT(WIFSTOPPED(status));
    keep_the_library_from_the_source(f);
    EXPECT(kill(child, SIGCONT) == 0);
    /* A server's dropped connection fails the call at once; SQLite's lock keeps it waiting. */
    while (f->route.source == &sqlite && strtol(logged_successes(f), NULL, 10) == before) {
        pause_for(2);
    }
    EXPECT(f->route.source != &sqlite || kill(child, SIGKILL) == 0);
    process_expect_killed(child);
    let_the_library_back(f);
    expect_target_to_follow(f);
}

static void lose_a_connection_after_each_step(fixture *f, database *lost)
{
    for (incload_step last = INCLOAD_STEP_BEGIN; last < INCLOAD_STEP_COMMIT; last++) {
        list before = loaded_rows(f);
        update_insert_and_delete(f, last);
        incload_run *run = run_on_new_connections(f, last);
        database_end_other_sessions(lost);
        const incload_error *error =
            expect_failure(run_on_after(run, last), INCLOAD_ERROR_CONNECTION, "");
        if (incload_error_get_step(error) == INCLOAD_STEP_ACKNOWLEDGE) {
            expect_target_to_follow(f);
        } else {
            expect_rows("the target after a lost connection", loaded_rows(f), before);
        }
        fixture_restart(f);
        load_and_follow(f);
    }
}

static void lose_the_source_after_each_step(fixture *f)
{
    lose_a_connection_after_each_step(f, f->source);
}

static void lose_the_target_after_each_step(fixture *f)
{
    lose_a_connection_after_each_step(f, f->target);
}

static void step_write_during_a_run(fixture *f, const step *self)
{
    database_allow_writes_during_reads(f->source);
    incload_run *run = new_run(fixture_pipeline(f));
    for (incload_step next = INCLOAD_STEP_BEGIN; next <= INCLOAD_STEP_COMMIT; next++) {
        rows_insert(f->source, "items", text_format("%d,new,@now", self->number + (int)next));
        expect_success(run_step(run, next));
    }
    fixture_load(f);
    expect_each_row_once(f);
}

static void change_rows_that_were_just_read(fixture *f)
{
    database_allow_writes_during_reads(f->source);
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    database_run(f->source,
                 "UPDATE items SET name = 'later' WHERE id = 1;\nDELETE FROM items WHERE id = 2;\n"
                 "INSERT INTO items VALUES (3, 'back', '@now')");
    expect_success(run_step(run, INCLOAD_STEP_COMMIT));
}

static void start_three_runs_together(fixture *f)
{
    fixture_pipeline(f);
    run_three_at_once(f);
    expect_each_row_once(f);
}

#define UNACKNOWLEDGED_LOAD CALL(crash_between_commit_and_acknowledgement)
#define WRITE_DURING_A_RUN(ids_above) STEP(step_write_during_a_run, .number = (ids_above))
#define THREE_ROUNDS "1: S ant, U v1, U v2, U v3; 101: I new, D; 102: I new, D; 103: I new"

static const scenario crashes[] = {
    {"append survives death after each step",
     EACH_ENGINE | ONE_HANDLE,
     {AUDIT_TRAIL},
     {
         PUT("1,ant"),
         FOLLOWS,
         CALL(crash_after_each_step),
         TRAIL("1: S ant, U v1, U v2, U v3, U v4; 101: I new, D; 102: I new, D; 103: I new, D;"
               " 104: I new"),
     }},
    {"upsert survives death after each step",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), FOLLOWS, CALL(crash_after_each_step)}},
    {"a first load survives death after each step",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {PUT("1,ant"), CALL(crash_in_each_step_of_a_first_load)}},
    {"append survives death before the acknowledgement",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         PUT("1,ant; 2,bee"),
         FOLLOWS,
         RENAME(1, "asp"),
         REMOVE(2),
         UNACKNOWLEDGED_LOAD,
         PUT("3,cat"),
         UNACKNOWLEDGED_LOAD,
         LOAD_NOTHING,
         TRAIL("1: S ant, U asp; 2: S bee, D; 3: I cat"),
     }},
    {"changes that were never acknowledged are undone in the source",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         FOLLOWS,
         RENAME(1, "asp"),
         REMOVE(2),
         PUT("3,cat"),
         UNACKNOWLEDGED_LOAD,
         RENAME(1, "ant"),
         PUT("2,bee"),
         REMOVE(3),
         LOAD("1,ant; 2,bee"),
     }},
    {"history survives death before the acknowledgement",
     EACH_ENGINE,
     {VERSIONS_BY(DELETES)},
     {
         PUT("1,ant; 2,bee"),
         AT("@d1"),
         FOLLOWS,
         RENAME(1, "asp"),
         REMOVE(2),
         AT("@d2"),
         UNACKNOWLEDGED_LOAD,
         RENAME(1, "ant"),
         AT("@d3"),
         LOAD("1,ant,@d1,@d2; 1,asp,@d2,@d3; 1,ant,@d3,@end; 2,bee,@d1,@d2"),
     }},
    {"the source's connection drops after each step",
     SERVERS,
     {AUDIT_TRAIL},
     {PUT("1,ant"), FOLLOWS, CALL(lose_the_source_after_each_step), TRAIL(THREE_ROUNDS)}},
    {"the target's connection drops after each step",
     SERVERS,
     {AUDIT_TRAIL},
     {PUT("1,ant"), FOLLOWS, CALL(lose_the_target_after_each_step), TRAIL(THREE_ROUNDS)}},
    {"a failed run loses nothing",
     EACH_ENGINE,
     DEFAULTS,
     {
         PICKY_TARGET,
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         RENAME(1, "asp"),
         REMOVE(2),
         PUT("3,bad"),
         REFUSED(ANY_FAILURE, "picky"),
         RENAME(3, "cat"),
         LOAD("1,asp; 3,cat"),
     }},
    {"runs that start together take turns",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         FILL(200, "n, 'a', '@now'"),
         CALL(start_three_runs_together),
         FILL(200, "n + 200, 'b', '@now'"),
         CALL(start_three_runs_together),
     }},
    {"writes during a run arrive once, also in a first load",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {WRITE_DURING_A_RUN(10), WRITE_DURING_A_RUN(20)}},
    {"the acknowledgement spares what changed after it was read",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 3,cat"),
         LOAD_COPY,
         RENAME(1, "asp"),
         PUT("2,bee"),
         REMOVE(3),
         CALL(change_rows_that_were_just_read),
         TARGET_HOLDS("1,asp; 2,bee"),
         LOAD("1,later; 3,back"),
     }},
    {"an open transaction blocks nothing, and arrives once it commits",
     SERVERS | ONE_HANDLE,
     {AUDIT_TRAIL},
     {
         PUT("7,old; 8,old"),
         FOLLOWS,
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'late', '@now');\n"
                          "DELETE FROM items WHERE id = 7"),
         IN_SOURCE("BEGIN;\nINSERT INTO items VALUES (2, 'never', '@now');\nROLLBACK"),
         PUT("3,cat"),
         REMOVE(8),
         TRAIL("3: I cat; 7: S old; 8: S old, D"),
         LOAD_NOTHING,
         IN_OTHER_SESSION("COMMIT"),
         TRAIL("1: I late; 3: I cat; 7: S old, D; 8: S old, D"),
     }},
    {"the acknowledgement does not wait for an open change that comes next",
     SERVERS,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 3,cat; 4,dog"),
         LOAD_COPY,
         REMOVE(1),
         IN_SOURCE("BEGIN;\nDELETE FROM items WHERE id = 4;\nROLLBACK"),
         REMOVE(2),
         IN_OTHER_SESSION("BEGIN;\nDELETE FROM items WHERE id = 3"),
         LOAD("3,cat; 4,dog"),
         IN_OTHER_SESSION("COMMIT"),
         LOAD("4,dog"),
     }},
    {"the transaction that began first commits last, on the same key",
     SERVERS,
     DEFAULTS,
     {
         PUT("1,ant"),
         LOAD_COPY,
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (2, 'bee', '@now')"),
         RENAME(1, "first"),
         IN_OTHER_SESSION("UPDATE items SET name = 'second' WHERE id = 1;\nCOMMIT"),
         LOAD("1,second; 2,bee"),
     }},
    {"a transaction stays open through a refresh",
     SERVERS,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         IN_OTHER_SESSION("BEGIN;\nUPDATE items SET name = 'late' WHERE id = 1;\n"
                          "DELETE FROM items WHERE id = 2"),
         PUT("3,cat"),
         REFRESH,
         LOAD("1,ant; 2,bee; 3,cat"),
         IN_OTHER_SESSION("COMMIT"),
         LOAD("1,late; 3,cat"),
     }},
    {"a prepared transaction arrives once it commits",
     EACH_ENGINE | FROM_POSTGRES,
     DEFAULTS,
     {
         PUT("1,ant"),
         LOAD_COPY,
         IN_OTHER_SESSION("BEGIN; UPDATE items SET id = 9; PREPARE TRANSACTION 'late'"),
         PUT("2,bee"),
         LOAD("1,ant; 2,bee"),
         IN_OTHER_SESSION("COMMIT PREPARED 'late'"),
         LOAD("2,bee; 9,ant"),
     }},
};

void add_change_crash_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("change crashes", crashes)});
}
