# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with the script that starts.
# What each benchmark starts with: its common options, the servers, the build and a work folder.

export LC_ALL=C.UTF-8

top=${here%/tests/bench}
build=${INCLOAD_BUILD:-$top/build}
rows=1000000
rounds=5

fail() {
    echo "bench: $*" >&2
    exit 1
}

show_help() {
    sed -n '/^# shellcheck/d; 2,/^set /s/^# \?//p' "$0"
    exit 0
}

# read_number --NAME VALUE: sets the variable NAME.
read_number() {
    [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "$1 takes a positive number"
    printf -v "${1#--}" %s "$2"
}

install_and_build() {
    "$top/tests/install-packages" build-essential meson ninja-build pkg-config unixodbc-dev \
        libcunit1-dev libxxhash-dev libpq-dev libsqliteodbc odbc-postgresql odbc-mariadb \
        postgresql mariadb-server sqlite3 time
    [[ -z ${INCLOAD_BUILD:-} ]] || return 0
    if [[ -f $build/build.ninja ]]; then
        meson setup --reconfigure -Dtests=enabled -Dlibpq=enabled "$build" "$top"
    else
        meson setup -Dtests=enabled -Dlibpq=enabled "$build" "$top"
    fi
    ninja -C "$build"
}

# set_up ARGUMENT...: unless servers are up, starts the script again beside new ones.
set_up() {
    if [[ -z ${INCLOAD_TEST_POSTGRES:-} ]]; then
        INCLOAD_DURABLE=1 exec "$top/tests/with-servers" "$0" "$@"
    fi
    [[ ${INCLOAD_DURABLE:-} == 1 ]] || fail "start tests/with-servers with INCLOAD_DURABLE=1"
    install_and_build >&2
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
}
