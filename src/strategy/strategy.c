#include "strategy/strategy.h"

incload_strategy *incload_strategy_new(incload_algorithm algorithm)
{
    incload_strategy *strategy = il_object_new(sizeof *strategy);
    if (!strategy)
        return NULL;
    il_object_choice(&strategy->object, (int)algorithm, INCLOAD_REPLACE, INCLOAD_APPEND,
                     "algorithm");
    strategy->algorithm = algorithm;
    strategy->delete_limit = 1;
    strategy->columns[INCLOAD_COLUMN_DELETED] = "is_deleted";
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

void incload_strategy_free(incload_strategy *strategy)
{
    if (il_object_release(strategy))
        il_object_destroy(strategy);
}
