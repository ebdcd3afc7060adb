# shellcheck shell=bash
# A verify of equal tables from PostgreSQL to PostgreSQL, against their first load.
time_verify postgres postgres
