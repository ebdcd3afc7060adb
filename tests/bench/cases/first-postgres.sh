# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A first load from PostgreSQL, against a raw binary COPY pipe.
goal=1.1
before_timing() { empty_target; }
library() { library_upsert "$source_odbc"; }
baseline() { hand_written first; }
