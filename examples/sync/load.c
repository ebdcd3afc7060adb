#include "load.h"

#include "watch.h"

#include <stdio.h>
#include <stdlib.h>

struct load load;

_Noreturn void leave(int exit_status)
{
    stop_watching();
    incload_report_free(load.report);
    incload_run_free(load.run);
    incload_pipeline_free(load.pipeline);
    incload_control_free(load.control);
    incload_strategy_free(load.strategy);
    incload_capture_free(load.capture);
    incload_subscription_free(load.subscription);
    incload_change_set_free(load.change_set);
    incload_watermark_free(load.watermark);
    incload_source_free(load.source);
    incload_db_free(load.store_db);
    incload_db_free(load.target_db);
    incload_db_free(load.source_db);
    incload_error_free(load.error);
    exit(exit_status);
}

void check(incload_status status)
{
    if (status == INCLOAD_OK)
        return;
    clear_progress();
    fprintf(stderr, "sync: %s\n", incload_error_get_message(load.error));
    if (incload_error_get_sql(load.error))
        fprintf(stderr, "sync: the statement was: %s\n", incload_error_get_sql(load.error));
    leave(EXIT_FAILURE);
}
