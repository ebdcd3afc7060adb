# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# An upsert of the 1% of rows that changed, against binary COPY into a stage and MERGE.
goal=0.5
prepare() { load_both_tables; }
before_round() { hand_written change "$1" 1; }
library() { library_upsert "$source_odbc"; }
baseline() { hand_written upsert; }
