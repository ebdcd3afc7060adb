# Turns the public headers into Markdown: a section for each, and an entry for each declaration.

# Replaces each match of a pattern, less its first `skip` characters, with that in backticks.
function as_code(text, pattern, skip,    done) {
    while (match(text, pattern)) {
        done = done substr(text, 1, RSTART - 1) "`" substr(text, RSTART + skip, RLENGTH - skip) "`"
        text = substr(text, RSTART + RLENGTH)
    }
    return done text
}

function markdown(text) {
    text = as_code(text, "@p [a-z_]+", 3)
    text = as_code(text, "::[A-Za-z_]+", 2)
    text = as_code(text, "#INCLOAD_[A-Z_]+", 1)
    text = as_code(text, "incload_[a-z_]+\\(\\)", 0)
    return as_code(text, "<[a-z]+\\.h>", 0)
}

function take_comment(    text) {
    text = comment
    comment = ""
    sub(/^\n+/, "", text)
    sub(/\n+$/, "", text)
    return markdown(text)
}

function end_comment() {
    if (sub(/^@file/, "", comment)) {
        header = FILENAME
        sub(/.*\//, "", header)
        printf "\n## %s\n\n%s\n", header, take_comment()
    } else if (sub(/^\n@name /, "", comment)) {
        sub(/\n/, "\n\n", comment)
        sub(/@\{/, "", comment)
        printf "\n### %s\n", take_comment()
    } else if (comment ~ /^@\}/) {
        comment = ""
    }
}

function name_of(code) {
    if (code ~ /^typedef (enum|struct)|^#define/)
        match(code, /(incload|INCLOAD)_[A-Za-z_]+/)
    else if (code ~ /^typedef/)
        match(code, /incload_[a-z_]+/)
    else if (match(code, /incload_[a-z_]+\(/))
        RLENGTH--
    return substr(code, RSTART, RLENGTH)
}

function end_declaration() {
    if (sub(/^INCLOAD_API /, "", code))
        gsub(/\n            /, "\n", code)
    if (comment == "") {
        printf "%s:%d: %s has no comment\n", FILENAME, FNR, name_of(code) >"/dev/stderr"
        failed = 1
    }
    printf "\n### %s\n\n```c\n%s\n```\n\n%s\n", name_of(code), code, take_comment()
    code = ""
}

BEGIN {
    print "# API reference\n"
    print "`docs/write-api` writes this page from the [headers](../include/incload/). Include"
    print "`<incload/incload.h>`. [Compatibility](compatibility.md) says what may change.\n"
    count = split(names, each)
    for (i = 1; i <= count; i++)
        printf "[%s.h](#%sh)%s\n", each[i], each[i], i < count ? " ·" : ""
}

code == "" && /^\/\*\*/ { in_comment = 1 }

in_comment {
    in_comment = !sub(/ ?\*\/$/, "")
    sub(/^(\/\*\*| \*) ?/, "")
    comment = comment $0 "\n"
    if (!in_comment)
        end_comment()
    next
}

/^#define INCLOAD_[A-Z_]+ ["(0-9]/ { code = $0; end_declaration(); next }

code != "" || /^(INCLOAD_API|typedef) / {
    code = code (code == "" ? "" : "\n") $0
    if (/;$/)
        end_declaration()
}

END { exit failed }
