# The drawing of tests/bench/chart. It has no background, and its colours suit light and dark pages.

BEGIN {
    INK = "#7a828c"; MET = "#2f81d6"; MISSED = "#d9772b"
    TOP = 78; ROW = 22; BAR = 13; PANEL = 220; GAP = 56
    LONGEST = 3 # A longer bar is cut, so that one bad cell does not flatten the rest.
    WORK = 6    # Its place among the words of a cell.
    NAME["postgres"] = "PostgreSQL"; NAME["mariadb"] = "MariaDB"; NAME["sqlite"] = "SQLite"
    HEADING["first"] = "First load"; HEADING["half"] = "Half changed"
    HEADING["clustered"] = "1% changed, clustered"; HEADING["scattered"] = "1% changed, scattered"
    split("pair upsert watermark sync mixed", USUAL, " ")
}

split($1, word, " ") == 7 {
    row = word[1] " " word[2] " " word[3] " " word[4] " " word[5] " - " word[7]
    if (!(row in row_number)) row_at[row_number[row] = ++rows] = row
    if (!(word[WORK] in goal)) panel_at[++panels] = word[WORK]
    goal[word[WORK]] = $5
    ratio[row, word[WORK]] = $7 == "" ? $4 : "failed"
    if (!(word[7] in sizes)) sizes[size = word[7]] = ++size_count
}

function escaped(text) {
    gsub(/&/, "\\&amp;", text)
    gsub(/</, "\\&lt;", text)
    return text
}

function with_commas(number) {
    return length(number) <= 3 ? number \
        : with_commas(substr(number, 1, length(number) - 3)) "," substr(number, length(number) - 2)
}

# The pair, and whatever else is not the default.
function label(row,    part, engine, text, i) {
    split(row, part, " ")
    split(part[1], engine, "-")
    text = NAME[engine[1]] " to " NAME[engine[2]]
    for (i = 2; i < WORK; i++)
        if (part[i] != USUAL[i]) text = text ", " part[i]
    return size_count > 1 ? text ", " with_commas(part[7]) " rows" : text
}

function draw_text(x, y, text, attributes) {
    printf "<text x=\"%.1f\" y=\"%d\"%s>%s</text>\n", x, y, attributes, escaped(text)
}

function draw_box(x, y, width, height, colour) {
    printf "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
        x, y, width, height, colour
}

function draw_rule(x, attributes) {
    printf "<path d=\"M%.1f %dV%d\" stroke=\"%s\"%s/>\n", x, TOP - 4, TOP + rows * ROW, INK,
        attributes
}

function draw_bar(x, y, value, limit,    width) {
    if (value == "failed") {
        draw_text(x + PANEL + 6, y + 15, value, " fill=\"" MISSED "\"")
        return
    }
    width = PANEL * (value + 0 < extent ? value / extent : 1)
    draw_box(x, y + 4, width, BAR, value + 0 <= limit + 0 ? MET : MISSED)
    draw_text(x + PANEL + 6, y + 15, sprintf("%.2f", value), "")
}

function draw_panel(x, work,    i, at_goal) {
    draw_text(x, TOP - 14, HEADING[work], " font-weight=\"600\"")
    for (i = 1; i <= rows; i++)
        if ((row_at[i], work) in ratio)
            draw_bar(x, TOP + (i - 1) * ROW, ratio[row_at[i], work], goal[work])
    at_goal = x + PANEL * goal[work] / extent
    draw_rule(x, "")
    draw_rule(at_goal, " stroke-dasharray=\"3 3\"")
    draw_text(at_goal, TOP + rows * ROW + 15, "goal " goal[work], " text-anchor=\"middle\"")
}

function measure(    cell, i) {
    extent = 1.3
    for (cell in ratio)
        if (ratio[cell] + 0 > extent) extent = ratio[cell] + 0
    if (extent > LONGEST) extent = LONGEST
    for (i = 1; i <= rows; i++)
        if (length(label(row_at[i])) * 7 + 16 > left) left = length(label(row_at[i])) * 7 + 16
    width = left + panels * (PANEL + GAP)
    if (width < 620) width = 620
    height = TOP + rows * ROW + 24
}

END {
    if (!rows) {
        print "chart: the input has no results of tests/bench/matrix" >"/dev/stderr"
        exit 1
    }
    measure()
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", width, height
    printf " viewBox=\"0 0 %d %d\"", width, height
    printf " role=\"img\" font-family=\"sans-serif\" font-size=\"12\" fill=\"%s\">\n", INK
    printf "<title>%s</title>\n", escaped(ENVIRON["TITLE"])
    draw_text(4, 18, ENVIRON["TITLE"], " font-size=\"15\" font-weight=\"600\"")
    draw_text(4, 37, (size_count > 1 ? "" : with_commas(size) " rows. ") \
        "Shorter is faster. Blue meets the goal, and orange misses it." \
        (extent == LONGEST ? " Bars are cut at " LONGEST "." : ""), "")
    for (i = 1; i <= rows; i++)
        draw_text(left - 10, TOP + (i - 1) * ROW + 15, label(row_at[i]), " text-anchor=\"end\"")
    for (i = 1; i <= panels; i++)
        draw_panel(left + (i - 1) * (PANEL + GAP), panel_at[i])
    print "</svg>"
}
