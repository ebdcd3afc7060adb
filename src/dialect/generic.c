/* Standard SQL, and what ODBC's own catalog functions say. */
#include "dialect/catalog.h"

#include "base/name.h"

enum { INDEXED_LENGTH = 255 };

/* Finds a comparison of texts that heeds case and trailing spaces, whatever the collation. */
static bool learn_exact_text(il_sql *sql)
{
    static const char *const forms[] = {"CAST($1 AS VARBINARY(MAX))", "CAST($1 AS BINARY)", "$1"};
    static const char *const from_nothing[] = {"", " FROM DUAL", " FROM SYSIBM.SYSDUMMY1"};
    il_sql scope = il_sql_within(sql);
    for (size_t from = 0; from < IL_COUNT(from_nothing); from++) {
        for (size_t form = 0; form < IL_COUNT(forms); form++) {
            il_let_template(&scope, "form", forms[form]);
            il_let(&scope, "from", from_nothing[from]);
            if (il_query_int(&scope,
                             "SELECT CASE WHEN $form('a') <> $form('A')"
                             " AND $form('a') <> $form('a ') THEN 1 ELSE 0 END$from")) {
                il_let_template(&sql->session->learned, "exact_text", forms[form]);
                return true;
            }
            if (!il_forgive_refusal(sql->cx))
                return false;
        }
    }
    il_let(&sql->session->learned, "only_inexact_text", "");
    return true;
}

static bool prepare(il_sql *sql)
{
    il_session *session = sql->session;
    const char *const *more = session->driver->more_types;
    for (; more && *more; more++)
        il_columns_add(sql->cx, &session->types, &(il_column){.name = *more});
    return il_odbc_list_types(sql->cx, &session->odbc, &session->types) && learn_exact_text(sql);
}

static bool find_tables(il_sql *sql, const char *schema, const char *name, bool exactly,
                        il_rows *tables)
{
    (void)name;
    il_session *session = sql->session;
    il_rows listed;
    if (!il_odbc_list_tables(sql->cx, &session->odbc, &session->facts, exactly ? schema : NULL,
                             &listed))
        return false;
    enum { WIDTH = 3 };
    *tables =
        (il_rows){.width = WIDTH, .cells = il_alloc(sql->cx, listed.count, sizeof(char *[WIDTH]))};
    for (; tables->cells && tables->count < listed.count; tables->count++) {
        const char **row = tables->cells + tables->count * WIDTH;
        row[0] = il_rows_at(&listed, tables->count, 0);
        row[1] = il_rows_at(&listed, tables->count, 1);
        row[2] = session->facts.transactional ? "1" : "0";
    }
    return il_ok(sql->cx);
}

static bool describe(il_sql *sql, il_table *table)
{
    il_session *session = sql->session;
    il_sql scope = il_table_scope(sql, table);
    il_let(&scope, "source", table->sql);
    if (il_sql_has(sql, "rolls_back"))
        table->transactional = il_query_int(&scope, "$rolls_back") != 0;
    return session->driver->describe_source(&scope, &table->columns) &&
           il_odbc_list_key(sql->cx, &session->odbc, &session->facts, table->schema, table->name,
                            &table->key);
}

/* A listed type, with the wanted size where it takes one. */
static il_type instance_of(il_sql *sql, const il_column *listed, const il_type *wanted)
{
    il_type type = listed->type;
    const char *parameters = listed->expr ? il_name_lower(sql->cx, listed->expr) : "";
    bool sized = wanted->size && wanted->size <= type.size;
    type.native = listed->name;
    if (type.kind == IL_DECIMAL && strstr(parameters, "scale") && sized) {
        type.native = il_format(sql->cx, "%s(%u,%d)", listed->name, wanted->size, wanted->scale);
        type.size = wanted->size;
        type.scale = wanted->scale;
    } else if (strstr(parameters, "length") && type.size) {
        type.size = sized ? wanted->size : type.size;
        type.native = il_format(sql->cx, "%s(%u)", listed->name, type.size);
    }
    const il_driver *driver = sql->session->driver;
    return driver->read_type ? driver->read_type(sql->cx, type.native) : type;
}

static uint64_t capacity(const il_type *type)
{
    uint64_t size = type->size ? type->size : type->max_bytes / 4;
    if (type->kind == IL_INT)
        return size - !il_type_has(type, IL_UNSIGNED);
    return size ? size : UINT32_MAX;
}

static bool holds(const il_type *type, const il_type *wanted)
{
    bool any_scale = type->kind == IL_DECIMAL && type->size == 0;
    return (any_scale || type->scale >= (wanted->scale < 6 ? wanted->scale : 6)) &&
           capacity(type) >= capacity(wanted);
}

/* The smallest listed type of that kind that holds the values. With none, the largest if
 * @p settle; else one without a native name. */
static il_type best_listed(il_sql *sql, const il_type *wanted, bool settle)
{
    il_type best = {0};
    bool best_holds = false;
    IL_EACH (listed, sql->session->types) {
        il_type type = instance_of(sql, listed, wanted);
        if (type.kind != wanted->kind ||
            il_type_has(&type, (IL_PADS | IL_TRIMS | IL_APPROXIMATE | IL_UNSIGNED) &
                                   ~(wanted->traits & IL_UNSIGNED)))
            continue;
        bool better =
            holds(&type, wanted)
                ? !best_holds || capacity(&type) < capacity(&best)
                : settle && !best_holds && (!best.native || capacity(&type) > capacity(&best));
        if (better) {
            best = type;
            best_holds = holds(&type, wanted);
        }
    }
    return best;
}

/* The next best kind, where a database has none that holds the values. */
static il_type substitute(const il_type *wanted)
{
    if (wanted->kind == IL_BOOL)
        return (il_type){.kind = IL_INT, .size = 16};
    if (wanted->kind == IL_INT)
        return (il_type){.kind = IL_DECIMAL, .size = il_type_whole_digits(wanted)};
    if (wanted->kind == IL_FLOAT && wanted->size == 32)
        return (il_type){.kind = IL_FLOAT, .size = 64};
    if (wanted->kind == IL_INSTANT)
        return (il_type){.kind = IL_TIMESTAMP, .scale = wanted->scale};
    return (il_type){.kind = IL_TEXT};
}

static il_type choose_type(il_sql *sql, const il_type *wanted, il_room room)
{
    const il_driver *driver = sql->session->driver;
    bool is_string = il_type_is_string(wanted);
    if (!is_string && driver->read_type && il_same_text(wanted->home, driver->name))
        return driver->read_type(sql->cx, wanted->native);
    il_type asked = *wanted;
    if (is_string && room.indexed && il_type_is_long(wanted))
        asked = (il_type){.kind = wanted->kind, .size = INDEXED_LENGTH};
    bool has_no_kind = asked.kind == IL_OTHER || asked.kind == IL_ANY;
    il_type type = has_no_kind ? (il_type){0} : best_listed(sql, &asked, is_string);
    if (type.native)
        return type;
    if (asked.kind == IL_TEXT) {
        il_record(sql->cx, INCLOAD_ERROR_UNSUPPORTED, "the driver lists no type for text");
        return (il_type){.kind = IL_TEXT, .native = ""};
    }
    asked = substitute(&asked);
    return choose_type(sql, &asked, room);
}

const il_dialect il_dialect_generic = {
    .writing = IL_WRITE_ARRAYS,
    .prepare = prepare,
    .find_tables = find_tables,
    .describe = describe,
    .choose_type = choose_type,
};
