#include "rows.h"

#include "shorthand.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_SHOWN = 12 };

typedef struct column {
    const char *name;
    column_kind kind;
} column;

typedef struct layout {
    column *columns;
    size_t count;
} layout;

static const char *quoted(const char *text)
{
    return text_format("'%s'", text_replace(text, "'", "''"));
}

static const char *spell_cell(const char *cell)
{
    if (!cell) {
        return "NULL";
    }
    bool ambiguous = !*cell || strcmp(cell, "NULL") == 0 || strpbrk(cell, ",;'") ||
                     cell[0] == ' ' || cell[strlen(cell) - 1] == ' ';
    return ambiguous ? quoted(cell) : cell;
}

static list spell_rows(result found)
{
    list rows = {0};
    for (size_t i = 0; i < found.cells.count; i++) {
        found.cells.items[i] = spell_cell(found.cells.items[i]);
        if ((i + 1) % found.width == 0) {
            list row = {.items = found.cells.items + i + 1 - found.width, .count = found.width};
            list_add(&rows, list_join(row, ","));
        }
    }
    list_sort(&rows);
    return rows;
}

/* Return the cell at *rest, and move to the separator after it. */
static const char *parse_cell(const char **rest)
{
    const char *start = *rest + strspn(*rest, " ");
    const char *end = start;
    for (bool in_quotes = false; *end && (in_quotes || !strchr(",;", *end)); end++) {
        in_quotes ^= *end == '\'';
    }
    *rest = end;
    if (*start == '\'') {
        return text_replace(text_copy(start + 1, (size_t)(end - start) - 2), "''", "'");
    }
    const char *cell = text_copy(start, (size_t)(end - start));
    return strcmp(cell, "NULL") == 0 ? NULL : cell;
}

static result parse(const database *db, const char *notation)
{
    result parsed = {0};
    for (const char *rest = expand(db, notation); *rest; rest += *rest != '\0') {
        list_add(&parsed.cells, parse_cell(&rest));
        if (*rest != ',') {
            parsed.width = parsed.width ? parsed.width : parsed.cells.count;
            EXPECT(parsed.cells.count % parsed.width == 0);
        }
    }
    EXPECT(parsed.width > 0 || parsed.cells.count == 0);
    return parsed;
}

list rows_parse(const database *db, const char *notation)
{
    return spell_rows(parse(db, notation));
}

static const char *literal(const database *db, const char *cell)
{
    if (!cell) {
        return "NULL";
    }
    return strncmp(cell, "0x", 2) == 0 ? text_replace(db->engine->blob_literal, "#", cell + 2)
                                       : quoted(cell);
}

void rows_insert(database *db, const char *table, const char *notation)
{
    result parsed = parse(db, notation);
    for (size_t first = 0; first < parsed.cells.count; first += parsed.width) {
        list values = {0};
        for (size_t i = 0; i < parsed.width; i++) {
            list_add(&values, literal(db, parsed.cells.items[first + i]));
        }
        database_run_verbatim(
            db, text_format("INSERT INTO %s VALUES (%s)", table, list_join(values, ", ")));
    }
}

static column_kind kind_of(const database *db, const char *type)
{
    static const struct {
        const char *word;
        column_kind kind;
    } words[] = {
        {"[]", KIND_PLAIN},           {"time with time zone", KIND_PLAIN},
        {"with time", KIND_ZONED},    {"time", KIND_FRACTIONAL},
        {"decimal", KIND_FRACTIONAL}, {"numeric", KIND_FRACTIONAL},
        {"double", KIND_DOUBLE},      {"real", KIND_FLOAT},
        {"float", KIND_FLOAT},        {"bool", KIND_BITS},
        {"bit", KIND_BITS},           {"blob", KIND_BLOB},
        {"binary", KIND_BLOB},        {"bytea", KIND_BLOB},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strstr(type, words[i].word)) {
            /* SQLite keeps every real as a double. */
            return words[i].kind == KIND_FLOAT && db->engine == &sqlite ? KIND_DOUBLE
                                                                        : words[i].kind;
        }
    }
    return KIND_PLAIN;
}

static layout describe(database *db, const char *table)
{
    list cells = database_query(db, text_replace(db->engine->list_columns, "#", table)).cells;
    if (cells.count == 0) {
        fail("there is no table %s in %s", table, db->name);
    }
    layout found = {allocate(cells.count / 2 * sizeof(column)), cells.count / 2};
    for (size_t i = 0; i < found.count; i++) {
        found.columns[i] = (column){cells.items[2 * i], kind_of(db, cells.items[2 * i + 1])};
    }
    return found;
}

static column find_column(layout table, const char *name)
{
    for (size_t i = 0; i < table.count; i++) {
        if (strcmp(table.columns[i].name, name) == 0) {
            return table.columns[i];
        }
    }
    fail("there is no column %s", name);
}

const char *without_trailing_zeros(const char *value)
{
    const char *point = strrchr(value, '.');
    if (!point || point[1 + strspn(point + 1, "0123456789")] != '\0') {
        return value;
    }
    size_t length = strlen(value);
    while (value[length - 1] == '0') {
        length--;
    }
    return text_copy(value, length - (value[length - 1] == '.'));
}

static const char *shortest(double value, bool single)
{
    for (int digits = single ? FLT_DIG : DBL_DIG;; digits++) {
        const char *text = text_format("%.*g", digits, single ? (double)(float)value : value);
        if (digits == DBL_DECIMAL_DIG ||
            (single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)) {
            return text;
        }
    }
}

static const char *canonical(const char *cell, column_kind kind)
{
    if (!cell) {
        return NULL;
    }
    bool tagged = cell[0] == DOUBLE_TAG[0];
    if (tagged || kind == KIND_FLOAT || kind == KIND_DOUBLE) {
        char *end = NULL;
        double value = strtod(cell + tagged, &end);
        return *cell && !*end ? shortest(value, kind == KIND_FLOAT) : cell;
    }
    return kind == KIND_FRACTIONAL || kind == KIND_ZONED ? without_trailing_zeros(cell) : cell;
}

static list read_rows(database *db, const char *table, layout chosen)
{
    list selected = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        const char *const *read_as = db->engine->read_as;
        const char *expression = read_as[chosen.columns[i].kind];
        const char *name =
            text_format("t.\"%s\"", text_replace(chosen.columns[i].name, "\"", "\"\""));
        list_add(&selected, text_replace(expression ? expression : read_as[KIND_PLAIN], "#", name));
    }
    result found = database_query(
        db, text_format("SELECT %s FROM \"%s\" t", list_join(selected, ", "), table));
    for (size_t i = 0; i < found.cells.count; i++) {
        found.cells.items[i] =
            canonical(found.cells.items[i], chosen.columns[i % found.width].kind);
    }
    return spell_rows(found);
}

list rows_of_table(database *db, const char *table, const char *columns)
{
    layout all = describe(db, table);
    if (!columns) {
        return read_rows(db, table, all);
    }
    list names = text_split(columns, ",");
    layout chosen = {allocate(names.count * sizeof(column)), names.count};
    for (size_t i = 0; i < names.count; i++) {
        chosen.columns[i] = find_column(all, names.items[i]);
    }
    return read_rows(db, table, chosen);
}

list rows_of_query(database *db, const char *query)
{
    return spell_rows(database_query(db, query));
}

static const char *excerpt(list rows, size_t first)
{
    list shown = {0};
    for (size_t i = first; i < rows.count && i < first + ROWS_SHOWN; i++) {
        list_add(&shown, text_format("%.300s", rows.items[i]));
    }
    return text_format("%zu rows: %s%s%s", rows.count, first > 0 ? "... " : "",
                       list_join(shown, "; "), first + shown.count < rows.count ? " ..." : "");
}

void expect_rows(const char *what, list actual, list expected)
{
    size_t same = 0;
    while (same < actual.count && same < expected.count &&
           strcmp(actual.items[same], expected.items[same]) == 0) {
        same++;
    }
    if (same < actual.count || same < expected.count) {
        size_t first = same < ROWS_SHOWN ? 0 : same;
        fail("%s differs\n       expected %s\n       actual   %s", what, excerpt(expected, first),
             excerpt(actual, first));
    }
}

void expect_table(database *db, const char *table, const char *columns, const char *notation)
{
    expect_rows(table, rows_of_table(db, table, columns), rows_parse(db, notation));
}

void expect_query(database *db, const char *query, const char *notation)
{
    expect_rows(query, rows_of_query(db, query), rows_parse(db, notation));
}

void expect_copy(database *db, const char *copy, database *original_db, const char *original)
{
    layout copied = describe(db, copy);
    layout model = describe(original_db, original);
    EXPECT(copied.count == model.count);
    for (size_t i = 0; i < model.count; i++) {
        expect_text("a column's name", copied.columns[i].name, model.columns[i].name);
        /* A float that had to be widened is still that float. */
        if (model.columns[i].kind == KIND_FLOAT && copied.columns[i].kind == KIND_DOUBLE) {
            copied.columns[i].kind = KIND_FLOAT;
        }
    }
    expect_rows(copy, read_rows(db, copy, copied), read_rows(original_db, original, model));
}
