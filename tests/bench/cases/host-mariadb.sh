# shellcheck shell=bash
# A first load of the host's rows into MariaDB, against the same rows from a MariaDB table.
time_host_rows mariadb
