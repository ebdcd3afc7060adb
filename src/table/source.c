#include "table/source.h"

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
