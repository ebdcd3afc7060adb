# shellcheck shell=bash
# A verify of equal tables from SQLite to SQLite, against their first load.
time_verify sqlite sqlite
