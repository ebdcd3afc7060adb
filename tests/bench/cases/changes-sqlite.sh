# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# Updates of 10% of the rows by subscription from SQLite, against a watermark.
goal=1.5
engine=sqlite
prepare() { load_from_engine; }
before_round() { change_orders 10 "$1"; }
library() { by_capture --subscribe bench; }
baseline() { by_watermark; }
