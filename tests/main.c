/* Usage: suite [WORD...], under tests/with-servers. Runs the tests whose names hold every WORD. */
#include "suites/suites.h"

int main(int argc, char **argv)
{
    runner_start(argc - 1, argv + 1);
    add_project_tests();
    add_strategy_tests();
    add_lost_row_tests();
    add_value_tests();
    add_name_tests();
    add_bad_input_tests();
    add_watermark_tests();
    add_source_tests();
    add_target_tests();
    add_delete_tests();
    add_partition_tests();
    add_state_tests();
    add_run_tests();
    add_crash_tests();
    add_connection_tests();
    add_lane_tests();
    add_sample_tests();
    add_history_tests();
    add_interval_tests();
    add_takeover_tests();
    add_audit_tests();
    add_batch_tests();
    add_window_tests();
    add_digest_tests();
    add_bad_time_tests();
    add_change_tests();
    add_change_crash_tests();
    add_quiet_change_tests();
    add_change_value_tests();
    add_image_tests();
    add_related_tests();
    add_subscription_tests();
    add_alteration_tests();
    add_conflict_tests();
    add_shifted_key_tests();
    add_overtaken_row_tests();
    add_filtered_change_tests();
    add_redefinition_tests();
    add_trigger_session_tests();
    add_slot_tests();
    add_job_tests();
    add_bank_tests();
    add_host_row_tests();
    add_reader_tests();
    add_procedure_tests();
    add_transform_tests();
    add_drift_tests();
    add_reject_tests();
    add_dry_run_tests();
    add_verify_tests();
    add_progress_tests();
    add_stopping_tests();
    add_transient_tests();
    add_nightly_batch_tests();
    add_polling_site_tests();
    add_reporting_cache_tests();
    add_distributed_tests();
    add_shard_tests();
    add_property_tests();
    databases_prepare();
    return runner_finish();
}
