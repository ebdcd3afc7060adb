# shellcheck shell=bash
# A first load of the host's rows into SQLite, against the same rows from a SQLite table.
time_host_rows sqlite
