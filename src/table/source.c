#include "table/source.h"
#include "base/name.h"

static incload_source *new_source(incload_db *db, const char *table, const char *query,
                                  bool is_query)
{
    incload_source *source = il_object_new(sizeof *source);
    if (!source)
        return NULL;
    source->db = il_object_attach(&source->object, db, "source's connection");
    if (is_query)
        source->query = il_object_text(&source->object, query, "source's query");
    else
        source->table = il_object_text(&source->object, table, "source's table name");
    return source;
}

incload_source *incload_source_new_table(incload_db *db, const char *name)
{
    return new_source(db, name, NULL, false);
}

incload_source *incload_source_new_query(incload_db *db, const char *sql)
{
    return new_source(db, NULL, sql, true);
}

incload_source *incload_source_new_procedure(incload_db *db, const char *call)
{
    incload_source *source = new_source(db, NULL, call, true);
    if (source) {
        source->procedure = source->query;
        source->query = NULL;
    }
    return source;
}

incload_source *incload_source_new_rows(const char *name, incload_block_callback fill,
                                        void *context)
{
    incload_source *source = il_object_new(sizeof *source);
    if (!source)
        return NULL;
    source->name = il_object_text(&source->object, name, "source's name");
    source->fill = fill;
    source->context = context;
    if (!fill)
        il_record(&source->object.cx, INCLOAD_ERROR_USAGE, "the source's callback is NULL");
    return source;
}

static bool is_type(incload_source *source, incload_type type)
{
    return source && il_object_choice(&source->object, (int)type, 0, INCLOAD_TYPE_INSTANT, "type");
}

void incload_source_declare_column(incload_source *source, const char *name, incload_type type,
                                   uint32_t size, uint32_t scale)
{
    if (!is_type(source, type))
        return;
    il_context *cx = &source->object.cx;
    il_column column = {
        .name = il_name_unquote(cx, il_object_text(&source->object, name, "column's name")),
        .type = il_type_of_host(type, size, scale)};
    if (!source->name)
        il_record(cx, INCLOAD_ERROR_USAGE, "only the host's own rows have columns to declare");
    else if (il_columns_find(source->declared, column.name))
        il_record(cx, INCLOAD_ERROR_USAGE, "the column %s is declared twice", column.name);
    else if (type == INCLOAD_TYPE_DECIMAL && scale > size)
        il_record(cx, INCLOAD_ERROR_USAGE,
                  "the decimal %s has more digits after the point than in all", column.name);
    il_columns_add(cx, &source->declared, &column);
}

static void add_computed(incload_source *source, const char *name, il_computed computed)
{
    il_computed **last = &source->computed;
    while (*last)
        last = &(*last)->next;
    computed.name = il_object_text(&source->object, name, "column's name");
    *last = il_alloc(&source->object.cx, 1, sizeof **last);
    if (*last)
        **last = computed;
}

void incload_source_add_expression(incload_source *source, const char *name, const char *sql)
{
    if (source)
        add_computed(source, name,
                     (il_computed){.sql = il_object_text(&source->object, sql, "expression")});
}

void incload_source_add_constant(incload_source *source, const char *name, incload_type type,
                                 const char *value)
{
    if (is_type(source, type))
        add_computed(source, name,
                     (il_computed){.type = type, .value = il_copy(&source->object.cx, value)});
}

void incload_source_add_column(incload_source *source, const char *name, const char *rename)
{
    if (!source)
        return;
    il_object_add_name(&source->object, &source->columns, name, "column's name");
    il_object_add_name(&source->object, &source->renames, rename ? rename : name,
                       "column's new name");
}

void incload_source_set_filter(incload_source *source, const char *condition)
{
    if (source)
        source->filter = il_object_text(&source->object, condition, "filter");
}

void incload_source_set_delete_flag(incload_source *source, const char *column, const char *value)
{
    if (!source)
        return;
    source->flag_column = il_object_text(&source->object, column, "delete flag's column");
    source->flag_value = il_object_text(&source->object, value, "delete flag's value");
}

void incload_source_free(incload_source *source)
{
    if (!il_object_release(source))
        return;
    incload_db_free(source->db);
    il_object_destroy(source);
}
