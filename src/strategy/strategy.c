#include "strategy/strategy.h"

incload_strategy *incload_strategy_new(incload_algorithm algorithm)
{
    incload_strategy *strategy = il_object_new(sizeof *strategy);
    if (!strategy)
        return NULL;
    il_object_choice(&strategy->object, (int)algorithm, INCLOAD_REPLACE, INCLOAD_OVERWRITE,
                     "algorithm");
    strategy->algorithm = algorithm;
    strategy->delete_limit = 1;
    strategy->columns[INCLOAD_COLUMN_DELETED] = "is_deleted";
    strategy->columns[INCLOAD_COLUMN_VALID_FROM] = "valid_from";
    strategy->columns[INCLOAD_COLUMN_VALID_TO] = "valid_to";
    return strategy;
}

void incload_strategy_add_key(incload_strategy *strategy, const char *column)
{
    if (strategy)
        il_object_add_name(&strategy->object, &strategy->key, column, "key column");
}

void incload_strategy_add_sequence(incload_strategy *strategy, const char *column)
{
    if (strategy)
        il_object_add_name(&strategy->object, &strategy->sequence, column, "sequence column");
}

void incload_strategy_set_deletes(incload_strategy *strategy, incload_deletes deletes)
{
    if (strategy && il_object_choice(&strategy->object, (int)deletes, 0, INCLOAD_DELETES_IGNORE,
                                     "way to delete"))
        strategy->deletes = deletes;
}

void incload_strategy_set_delete_absent(incload_strategy *strategy, bool enabled)
{
    if (strategy)
        strategy->delete_absent = enabled;
}

void incload_strategy_set_allow_empty(incload_strategy *strategy, bool enabled)
{
    if (strategy)
        strategy->allow_empty = enabled;
}

void incload_strategy_set_delete_limit(incload_strategy *strategy, double share)
{
    if (strategy && share >= 0 && share <= 1)
        strategy->delete_limit = share;
    else if (strategy)
        il_record(&strategy->object.cx, INCLOAD_ERROR_USAGE,
                  "the delete limit is a share of the keys, from 0 to 1");
}

void incload_strategy_set_column(incload_strategy *strategy, incload_column column,
                                 const char *name)
{
    if (strategy &&
        il_object_choice(&strategy->object, (int)column, 0, IL_OWN_COLUMNS - 1, "column"))
        strategy->columns[column] = il_object_text(&strategy->object, name, "column's name");
}

void incload_strategy_set_horizon(incload_strategy *strategy, const char *time)
{
    if (strategy)
        strategy->horizon = il_object_text(&strategy->object, time, "horizon");
}

void incload_strategy_set_time_type(incload_strategy *strategy, incload_time_type type)
{
    if (strategy &&
        il_object_choice(&strategy->object, (int)type, 0, INCLOAD_TIME_YYYYMMDD, "time type"))
        strategy->time_type = type;
}

void incload_strategy_set_time_column(incload_strategy *strategy, const char *column)
{
    if (strategy)
        strategy->time_column = il_object_text(&strategy->object, column, "time column");
}

void incload_strategy_set_open_end(incload_strategy *strategy, const char *time)
{
    if (strategy) {
        strategy->open_end = il_copy(&strategy->object.cx, time);
        strategy->has_open_end = true;
    }
}

void incload_strategy_set_inclusive_ends(incload_strategy *strategy, bool enabled)
{
    if (strategy)
        strategy->inclusive_ends = enabled;
}

void incload_strategy_add_untracked(incload_strategy *strategy, const char *column)
{
    if (strategy)
        il_object_add_name(&strategy->object, &strategy->untracked, column, "untracked column");
}

void incload_strategy_add_loaded_date(incload_strategy *strategy, const char *time)
{
    if (strategy)
        il_object_add_name(&strategy->object, &strategy->loaded_dates, time, "loaded date");
}

void incload_strategy_free(incload_strategy *strategy)
{
    if (il_object_release(strategy))
        il_object_destroy(strategy);
}
