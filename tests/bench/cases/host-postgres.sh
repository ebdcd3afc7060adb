# shellcheck shell=bash
# A first load of the host's rows into PostgreSQL, against the same rows from a PostgreSQL table.
time_host_rows postgres
