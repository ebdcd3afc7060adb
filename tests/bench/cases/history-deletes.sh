# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# The snapshot of history-snapshot, with 0.1% of its rows deleted too.
# shellcheck source=/dev/null
source "$here/cases/history-snapshot.sh"
goal=

change_source() {
    postgres_sql "$source_url" -c "DELETE FROM orders WHERE (id + $1) % 1000 = 550"
    hand_written change "$1" 1
}
