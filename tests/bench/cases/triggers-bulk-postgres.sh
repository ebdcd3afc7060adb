# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# One UPDATE of 10% of the rows in PostgreSQL, published against not.
engine=postgres stride=10
time_writes bulk_update
