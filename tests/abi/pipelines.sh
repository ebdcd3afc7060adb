# shellcheck shell=bash disable=SC2154 # $sync comes from the script that sources this.
# The pipelines whose state is kept in format-*/, from source.db to target.db in the current folder.

# load NAME [FLAG...]: runs the pipeline that copies the table NAME, and prints its report.
load() {
    local flags
    case $1 in
    marked) flags=(--strategy upsert --cursor stamp) ;;
    appended) flags=(--strategy append --cursor stamp) ;;
    dated) flags=(--strategy history-incremental --key id) ;;
    snapped) flags=(--strategy replace --lane odbc) ;; # The attach lane keeps no digests.
    imaged) flags=(--strategy upsert --cursor stamp --image) ;;
    published) flags=(--strategy upsert --subscribe feed) ;;
    esac
    "$sync" --source "Driver=SQLite3;Database=$PWD/source.db" --table "$1" \
        --target "Driver=SQLite3;Database=$PWD/target.db" --into "$1" "${flags[@]}" "${@:2}"
}

# The state knows a SQLite source by its host and path, which the dumps leave open.
# shellcheck disable=SC2034
readonly placeholder=@SOURCE@
