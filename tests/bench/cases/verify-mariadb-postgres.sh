# shellcheck shell=bash
# A verify of equal tables from MariaDB to PostgreSQL, against their first load.
time_verify mariadb postgres
