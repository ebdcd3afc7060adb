# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# One source transaction that updates every row, by subscription, for its peak memory.
prepare() { load_from_engine; }
before_round() { change_orders 1 "$1"; }
library() { by_capture --subscribe bench; }
