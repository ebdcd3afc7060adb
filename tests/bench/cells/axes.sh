# shellcheck shell=bash disable=SC2034 # Variables are shared with the other files here.
# The axes of the matrix, and the cells that a selection names.
#
# Cells that differ only in their work form a series, which loads one target again and again. A
# series is a line: SHAPE PAIR STRATEGY CAPTURE API WORK,WORK...

declare -rA axes=(
    [pair]=$(echo {postgres,mariadb,sqlite}-{postgres,mariadb,sqlite})
    [strategy]=$(echo replace upsert append history-{full,incremental,deletes,full-deletes,events} \
        overwrite)
    [capture]="full watermark batch window image subscription log"
    [api]="sync stepwise host"
    [shape]="narrow mixed wide long textkey composite"
    [work]="first clustered scattered half"
)
readonly same_engines="postgres-postgres mariadb-mariadb sqlite-sqlite"

# require_on_axis AXIS VALUE...
require_on_axis() {
    local value
    [[ -v axes[$1] ]] || fail "no axis is called $1; see --help"
    for value in "${@:2}"; do
        [[ " ${axes[$1]} " == *" $value "* ]] || fail "$1 is one of: ${axes[$1]}"
    done
}

needs_snapshot() {
    [[ $1 == replace || $1 == history-full* ]]
}

usual_capture() {
    if needs_snapshot "$1"; then
        echo full
    elif [[ $1 == overwrite ]]; then
        echo window
    else
        echo watermark
    fi
}

# is_possible PAIR STRATEGY CAPTURE API
is_possible() {
    [[ $3 != log || $1 == postgres-* ]] || return
    [[ $4 != host || $3 == full || $3 == watermark ]] || return
    if needs_snapshot "$2"; then
        [[ $3 == full || $3 == batch ]]
    else
        [[ $2 != overwrite || $3 == window ]]
    fi
}

# select_series AXIS=VALUE,VALUE...: prints the cross product. The last mention of an axis counts.
select_series() {
    local -A chosen=([pair]=postgres-postgres [strategy]=upsert [api]=sync [shape]=mixed
        [work]="first scattered")
    local selector values shape pair strategy capture api
    for selector in "$@"; do
        values=${selector#*=}
        require_on_axis "${selector%%=*}"
        [[ $values != all ]] || values=${axes[${selector%%=*}]}
        # shellcheck disable=SC2086 # A list of words.
        require_on_axis "${selector%%=*}" ${values//,/ }
        chosen[${selector%%=*}]=${values//,/ }
    done
    for shape in ${chosen[shape]}; do for pair in ${chosen[pair]}; do
        for strategy in ${chosen[strategy]}; do
            for capture in ${chosen[capture]:-$(usual_capture "$strategy")}; do
                for api in ${chosen[api]}; do
                    is_possible "$pair" "$strategy" "$capture" "$api" || continue
                    echo "$shape $pair $strategy $capture $api ${chosen[work]// /,}"
                done
            done
        done
    done; done
}

# Of two series that differ only in their works, order_series keeps the first.
covering_series() {
    local axis
    select_series pair="$same_engines" work=all
    select_series pair=all
    for axis in strategy capture api shape; do
        select_series pair="$same_engines" "$axis=all"
    done
}

# Brings together the series that read one source, which is then generated once.
order_series() {
    awk '!seen[$1, $2, $3, $4, $5]++' | sort --stable --key=1,2
}
