/* Each file in this folder adds its tables of scenarios through one of these. */
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include "support/dated.h"
#include "support/scenario.h"

void add_project_tests(void);
void add_strategy_tests(void);
void add_lost_row_tests(void);
void add_value_tests(void);
void add_name_tests(void);
void add_bad_input_tests(void);
void add_watermark_tests(void);
void add_source_tests(void);
void add_target_tests(void);
void add_delete_tests(void);
void add_partition_tests(void);
void add_state_tests(void);
void add_run_tests(void);
void add_crash_tests(void);
void add_connection_tests(void);
void add_lane_tests(void);
void add_sample_tests(void);
void add_history_tests(void);
void add_interval_tests(void);
void add_takeover_tests(void);
void add_audit_tests(void);
void add_batch_tests(void);
void add_window_tests(void);
void add_digest_tests(void);
void add_bad_time_tests(void);
void add_change_tests(void);
void add_change_crash_tests(void);
void add_quiet_change_tests(void);
void add_change_value_tests(void);
void add_image_tests(void);
void add_related_tests(void);
void add_subscription_tests(void);
void add_alteration_tests(void);
void add_slot_tests(void);
void add_job_tests(void);
void add_bank_tests(void);
void add_property_tests(void);

#endif
