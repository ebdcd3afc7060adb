/* Servers that run out of room, and a temporary folder that cannot be used. */
#ifndef TESTS_QUOTAS_H
#define TESTS_QUOTAS_H

void add_quota_tests(void);

#endif
