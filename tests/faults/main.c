/* Usage: faults [WORD...], under tests/with-servers. Runs the tests whose names hold every WORD.
 * README.md says how to run more of each.
 */
#include "quotas.h"
#include "sweeps.h"

#include "support/database.h"

int main(int argc, char **argv)
{
    runner_start(argc - 1, argv + 1);
    add_sweeps();
    add_quota_tests();
    databases_prepare();
    int status = runner_finish();
    report_sweeps();
    return status;
}
