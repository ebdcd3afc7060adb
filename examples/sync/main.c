/* Run any pipeline from flags, and print its report as one line of JSON. See `sync --help`.
 *
 * This file has what the program can do.
 */
#include "describe.h"
#include "flags.h"
#include "load.h"
#include "report.h"
#include "watch.h"

#include <stdio.h>
#include <stdlib.h>

static void execute_if_given(flag statement)
{
    if (given[statement])
        check(incload_run_execute(load.run, given[statement], &load.error));
}

static const incload_report *run_once(void)
{
    incload_run_free(load.run);
    load.run = incload_run_new();
    incload_run_add(load.run, load.pipeline);
    if (!given[BEFORE_MERGE] && !given[AFTER_MERGE]) {
        check(incload_run_complete(load.run, &load.error));
        return incload_run_get_report(load.run, load.pipeline);
    }
    check(incload_run_begin(load.run, &load.error));
    check(incload_run_extract(load.run, &load.error));
    execute_if_given(BEFORE_MERGE);
    check(incload_run_merge(load.run, &load.error));
    execute_if_given(AFTER_MERGE);
    check(incload_run_commit(load.run, &load.error));
    return incload_run_get_report(load.run, load.pipeline);
}

static void run_pipeline(void)
{
    /* A dry run does not advance, so it would never catch up. */
    bool catches_up = !given[ONCE] && !given[DRY_RUN];
    const incload_report *report = NULL;

    describe_pipeline();
    if (given[SUBSCRIBE] && !given[NO_PUBLISH] && !given[DRY_RUN]) {
        describe_published_table();
        check(incload_change_set_publish(load.change_set, &load.error));
    }
    start_watching();
    do {
        report = run_once();
        add_report(report);
    } while (catches_up && incload_report_get_lag(report) > 0);
    print_total();
}

/* Print load.report, if the call that was to fill it has succeeded. */
static void conclude(incload_status status)
{
    check(status);
    add_report(load.report);
    print_total();
}

static void run_batches(void)
{
    describe_pipeline();
    start_watching();
    conclude(incload_pipeline_run_batches(load.pipeline, batch, given[LAST_BATCH], &load.report,
                                          &load.error));
}

static void rewind_pipeline(void)
{
    describe_pipeline();
    start_watching();
    conclude(incload_pipeline_rewind(load.pipeline, given[REWIND], &load.report, &load.error));
}

static void compare_tables(void)
{
    describe_pipeline();
    start_watching();
    conclude((given[REPAIR] ? incload_pipeline_repair : incload_pipeline_verify)(
        load.pipeline, print_difference, NULL, &load.report, &load.error));
}

static void audit_history(void)
{
    describe_history_table();
    check(incload_history_audit(load.target_db, given[INTO], load.strategy, &load.error));
}

static void print_as_of_sql(void)
{
    char *sql = NULL;

    describe_history_table();
    check(incload_history_get_as_of_sql(&sql, load.target_db, given[INTO], load.strategy,
                                        given[SHOW_AS_OF_SQL], &load.error));
    puts(sql);
    incload_string_free(sql);
}

static void print_watermark(void)
{
    char *value = NULL;

    describe_pipeline();
    check(incload_pipeline_read_watermark(&value, load.pipeline, &load.error));
    if (value)
        puts(value);
    incload_string_free(value);
}

/* Without --set-watermark the value is NULL, which resets it. */
static void write_watermark(void)
{
    describe_pipeline();
    check(incload_pipeline_write_watermark(load.pipeline, given[SET_WATERMARK], &load.error));
}

static void print_publish_sql(void)
{
    char *sql = NULL;

    describe_change_set();
    describe_published_table();
    check(incload_change_set_get_sql(&sql, load.change_set, &load.error));
    fputs(sql, stdout);
    incload_string_free(sql);
}

static void print_row(void *context, size_t count, const char *const *names,
                      const char *const *values)
{
    (void)context;
    (void)names;
    for (size_t i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "", i + 1 < count ? '\t' : '\n');
}

static void print_subscribers(void)
{
    describe_change_set();
    check(incload_change_set_read_status(load.change_set, print_row, NULL, &load.error));
}

static void discard_window(void)
{
    describe_change_set();
    check(incload_subscription_discard(load.subscription, &load.error));
}

static void drop_change_set(void)
{
    describe_change_set();
    check(incload_change_set_drop(load.change_set, &load.error));
}

static void uninstall_pipeline(void)
{
    describe_pipeline();
    check(incload_pipeline_uninstall(load.pipeline, &load.error));
}

static void print_state_ddl(void)
{
    char *ddl = NULL;

    open_target();
    check(incload_db_get_state_ddl(&ddl, load.target_db, &load.error));
    fputs(ddl, stdout);
    incload_string_free(ddl);
}

static void print_version(void)
{
    printf("libincload %s\n", incload_version());
}

typedef void action(void);

static action *choose_action(void)
{
    static action *const actions[FLAG_END] = {
        [NO_FLAG] = run_pipeline,
        [LAST_BATCH] = run_batches,
        [VERIFY] = compare_tables,
        [REPAIR] = compare_tables,
        [SHOW_WATERMARK] = print_watermark,
        [SET_WATERMARK] = write_watermark,
        [RESET_WATERMARK] = write_watermark,
        [REWIND] = rewind_pipeline,
        [AUDIT] = audit_history,
        [SHOW_AS_OF_SQL] = print_as_of_sql,
        [SHOW_PUBLISH_SQL] = print_publish_sql,
        [SHOW_SUBSCRIBERS] = print_subscribers,
        [DISCARD] = discard_window,
        [UNPUBLISH] = drop_change_set,
        [UNINSTALL] = uninstall_pipeline,
        [SHOW_STATE_DDL] = print_state_ddl,
        [VERSION] = print_version,
        [HELP] = print_help,
    };
    flag chosen = NO_FLAG;

    for (flag id = NO_FLAG + 1; id < FLAG_END; id++) {
        if (!given[id] || !actions[id])
            continue;
        refuse_together(chosen, id);
        chosen = id;
    }
    return actions[chosen];
}

int main(int argc, char **argv)
{
    read_flags(argc, argv);
    choose_action()();
    if (fflush(stdout) != 0) {
        perror("sync: standard output");
        leave(EXIT_FAILURE);
    }
    leave(given[VERIFY] && tables_differ() ? EXIT_FAILURE : EXIT_SUCCESS);
}
