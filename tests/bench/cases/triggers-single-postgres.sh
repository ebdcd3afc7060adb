# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# One transaction for each of 1% of the rows in PostgreSQL, published against not.
engine=postgres stride=100
time_writes single_updates
