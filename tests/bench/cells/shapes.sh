# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with the other files here.
# The shapes of the source table. Each value is a function of the row's number, `id`, in SQL that
# all three engines read, so that each generates its own rows.

# each TEMPLATE NAME...: the template for each name, which stands for #, with commas between.
each() {
    local name list=
    for name in "${@:2}"; do
        list+=${list:+, }${1//#/$name}
    done
    echo "$list"
}

definitions() {
    local name list=
    for name in "$@"; do
        list+="${list:+, }$name ${type_of[$name]}"
    done
    echo "$list"
}

# generated_rows FIRST LAST [STAMP]: prints a SELECT.
generated_rows() {
    local name list=
    for name in "${columns[@]}"; do
        if [[ $name == updated_at && -n ${3:-} ]]; then
            list+="${list:+, }$3"
        else
            list+="${list:+, }${value_of[$name]}"
        fi
    done
    echo "SELECT $list FROM $("${source}_numbers" "$1" "$2") numbers"
}

# add_column NAME TYPE VALUE
add_column() {
    columns+=("$1")
    type_of[$1]=$2
    value_of[$1]=$3
}

# Random letters, the same in each run. A value is a piece of them, so it hardly compresses.
letters=$(awk 'BEGIN {
    srand(1)
    for (i = 0; i < 4096; i++) printf "%c", (rand() < 0.5 ? 65 : 97) + int(rand() * 26)
}')
readonly letters first_day=2020-01-01 days_of_sales=100

# add_filler KIND: adds a column of values that look random, and differ from its neighbours'.
add_filler() {
    local name=c${#columns[@]} hash="id * $((2654435 + 7918 * ${#columns[@]})) % 999983"
    local piece="substr('${letters:${#columns[@]}:96}', CAST(1 + $hash % 53 AS integer)"
    case $1 in
    int) add_column "$name" int4 "$hash % 50000" ;;
    big) add_column "$name" int8 "$hash * 1000003" ;;
    money) add_column "$name" 'numeric(12,2)' "$hash / 100.0" ;;
    real) add_column "$name" float8 "$hash / 8.0" ;;
    date) add_column "$name" date "date(${some_time//@/$hash * 100})" ;;
    time) add_column "$name" timestamp "${some_time//@/$hash * 97}" ;;
    word) add_column "$name" 'varchar(12)' "$piece, CAST(4 + id % 7 AS integer))" ;;
    line) add_column "$name" 'varchar(60)' "$piece, CAST(10 + id % 29 AS integer)) || ' ' || id" ;;
    note)
        add_column "$name" 'varchar(200)' "CASE WHEN id % 3 > 0 THEN $piece, 40) END"
        nullables+=("$name")
        ;;
    essay)
        piece="substr('$letters', CAST(1 + $hash % 1021 AS integer)"
        add_column "$name" text "$piece, CAST(2000 + id % 997 AS integer))"
        ;;
    esac
}

# fill_to COUNT KIND...: adds the kinds in turn, and leaves room for the stamp.
fill_to() {
    local kinds=("${@:2}") i
    for ((i = 0; ${#columns[@]} < $1 - 1; i++)); do
        add_filler "${kinds[i % ${#kinds[@]}]}"
    done
}

# The narrow shape has only those of these columns that its cell needs.
add_control_columns() {
    [[ $shape == narrow && -z $flags_deletes ]] || add_column deleted int4 0
    [[ $shape == narrow && $capture != batch ]] || add_column batch_date date "date('$(day_of 0)')"
    [[ $shape == narrow && $capture != window ]] ||
        add_column sold_on date "date(${some_time//@/id * $((days_of_sales * 86400)) / $rows})"
}

# A text key is in no order. A composite one is, within each site.
add_key_columns() {
    add_column id int8 id
    keys=(id)
    case $shape in
    textkey)
        add_column code 'varchar(30)' "'customer-' || (1000000000 + id * 387420489 % 1000000007)"
        keys=(code)
        ;;
    composite)
        add_column site int4 "(id - id % 4) % 80"
        add_column invoice 'varchar(20)' "'INV-' || (1000000000 + id - id % 4)"
        add_column line int4 "id % 4"
        keys=(site invoice line)
        ;;
    esac
    [[ -z ${keyless:-} ]] || keys=()
}

define_shape() {
    local name some_time
    declare -gA type_of=() value_of=()
    columns=() nullables=() non_keys=()
    some_time=$("${source}_stamp" "$first_day 00:00:00" @)
    add_key_columns
    add_column qty int4 "id % 1000"
    add_control_columns
    case $shape in
    narrow) ;;
    wide) fill_to 200 int money word date big word real int time ;;
    long) fill_to 8 line essay ;;
    *) fill_to 25 note line line int money word date big real word time int money word ;;
    esac
    add_column updated_at timestamp "${some_time//@/id}"
    key=$(each '#' "${keys[@]}")
    for name in "${columns[@]}"; do
        [[ " ${keys[*]} " == *" $name "* ]] || non_keys+=("$name")
    done
}
