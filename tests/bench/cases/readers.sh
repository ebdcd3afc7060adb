# shellcheck shell=bash disable=SC2034,SC2154 # See measure.sh.
# A first load whose source has to work for each row, over two connections against one.
costly=(--filter "md5(md5(md5(orders::text))) <> ''")

before_timing() { empty_target; }
library() { library_upsert "$source_odbc" "${costly[@]}" --readers 2; }
baseline() { into=base_orders library_upsert "$source_odbc" "${costly[@]}"; }
