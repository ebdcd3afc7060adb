# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with the other files here.
# The options, the start and the end that `matrix` and `scale` share.

# shellcheck source=../setup.sh
source "$here/setup.sh"
# shellcheck source=axes.sh
source "$here/cells/axes.sh"

rounds=3
tsv=$build/$(basename "$0").tsv
keep=
verbose=
selectors=()

read_arguments() {
    while (($# > 0)); do
        case $1 in
        --rows | --rounds)
            read_number "$@"
            shift
            ;;
        --tsv)
            tsv=${2:?--tsv takes a file}
            shift
            ;;
        --keep) keep=yes ;;
        --verbose) verbose=yes ;;
        --help) show_help ;;
        *) selectors+=("$1") ;;
        esac
        shift
    done
    ((rows >= 100)) || fail "--rows is at least 100"
    [[ -z $keep || -n ${INCLOAD_TEST_POSTGRES:-} ]] ||
        fail "--keep needs servers that stay: start INCLOAD_DURABLE=1 tests/with-servers first"
}

start_session() {
    local file
    set_up "$@"
    shopt -s inherit_errexit
    for file in "$here"/{databases,measure}.sh "$here"/engines/*.sh \
        "$here"/cells/{shapes,traits,source,library,baseline,check,series,report}.sh; do
        # shellcheck source=/dev/null
        source "$file"
    done
    [[ -z $keep ]] || trap - EXIT
}

drop_databases() {
    local engine
    drop_source
    for engine in postgres mariadb; do
        "${engine}_drop" matrix_library
        "${engine}_drop" matrix_baseline
    done
}

# Its status says whether every load gave the right rows.
end_session() {
    if [[ -z $keep ]]; then
        drop_databases
    elif [[ -f $work/library-command ]]; then
        echo "Kept: the databases matrix_*, and $work with the baseline's SQL. To load once more:"
        echo "$(<"$work/library-command")"
    fi
    [[ ! -f $work/has-failed ]]
}
