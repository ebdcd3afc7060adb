# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# Updates of 10% of the rows through the log, against a watermark.
goal=1.5
prepare() { load_from_engine; }

before_round() {
    pass_over_target_log
    change_orders 10 "$1"
}

library() { by_capture --log bench; }
baseline() { by_watermark; }
