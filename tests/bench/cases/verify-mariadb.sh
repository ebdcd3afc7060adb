# shellcheck shell=bash
# A verify of equal tables from MariaDB to MariaDB, against their first load.
time_verify mariadb mariadb
