#include "state/state.h"

#include "base/digest.h"

bool il_state_open(il_state *state, il_context *cx, incload_db *db, const il_table *target,
                   const char *partition, const char *name)
{
    *state = (il_state){
        .sql = il_db_sql(cx, db), .target = target->label, .partition = partition, .name = name};
    il_sql *sql = &state->sql;
    state->schema = il_state_schema(sql, db, target->schema);
    /* Where the state lies beside its target, renaming the schema must not orphan it. */
    const char *owner = il_same_text(state->schema, target->schema) ? target->name : target->label;
    state->id = il_digest_text(
        cx, il_format(cx, "%s\n%s\n%s", owner, partition ? partition : "", name ? name : ""));
    il_state_bind(sql, state->schema);
    il_let_value(sql, "id", state->id);
    il_let_value(sql, "target", state->target);
    il_let_value(sql, "partition", partition);
    il_let_value(sql, "name", name);
    return il_ok(cx);
}

static bool query(il_state *state, const char *template, il_rows *rows)
{
    *rows = (il_rows){0};
    return state->is_missing || il_query(&state->sql, template, rows);
}

bool il_state_read(il_state *state)
{
    enum { SOURCE_DATABASE, SOURCE, KEY, CURSOR, STRATEGY, MARK, PROGRESS, COLUMNS };
    enum { SERIAL = COLUMNS + 1, HAD_ROWS, CREATED, COLUMNS_SEEN, CHECKPOINT };
    il_rows row;
    if (!query(state,
               "SELECT source_database, source, key_columns, cursor_column, strategy,"
               "       mark, progress, columns_loaded, serial, had_rows, created, columns_seen,"
               " checkpoint_notes"
               " FROM $state WHERE id = $id",
               &row))
        return false;
    state->was_read = true;
    state->stored = row.count > 0;
    state->bond = (il_bond){il_rows_at(&row, 0, SOURCE_DATABASE), il_rows_at(&row, 0, SOURCE),
                            il_rows_at(&row, 0, KEY), il_rows_at(&row, 0, CURSOR),
                            il_rows_at(&row, 0, STRATEGY)};
    state->position = (il_position){il_rows_at(&row, 0, MARK), il_rows_at(&row, 0, PROGRESS)};
    state->columns = il_rows_at(&row, 0, COLUMNS);
    state->serial = il_rows_int(&row, 0, SERIAL) - state->claimed;
    state->had_rows = il_rows_int(&row, 0, HAD_ROWS) != 0;
    state->created = il_rows_int(&row, 0, CREATED) != 0;
    state->columns_seen = il_rows_at(&row, 0, COLUMNS_SEEN);
    state->checkpoint = il_rows_at(&row, 0, CHECKPOINT);
    return true;
}

static bool insert_row(il_state *state)
{
    if (!state->stored)
        state->stored = il_exec(&state->sql,
                                "INSERT INTO $state (id, target, partition_value, name, serial,"
                                "                    had_rows, created)"
                                " VALUES ($id, $target, $partition, $name, 0, 0, 0)");
    return state->stored;
}

bool il_state_reserve(il_state *state)
{
    il_context *cx = state->sql.cx;
    if (il_state_read(state) && !insert_row(state) && il_failed_with(cx, INCLOAD_ERROR_DATA)) {
        il_forgive(cx); /* another run reserved it first */
        state->stored = true;
    }
    return il_ok(cx);
}

static bool fail_overtaken(const il_state *state)
{
    return il_fail(state->sql.cx, INCLOAD_ERROR_BUSY, "another run committed meanwhile");
}

bool il_state_claim(il_state *state)
{
    il_sql *sql = &state->sql;
    il_odbc *odbc = &sql->session->odbc;
    uint64_t rows = 0;
    il_let_count(sql, "serial", (uint64_t)state->serial);
    il_let_template(sql, "unchanged", state->was_read ? "serial = $serial" : "1 = 1");
    odbc->timeout_seconds = sql->session->patience / 1000 + 1;
    il_let_count(sql, "seconds", odbc->timeout_seconds);
    il_exec_if_known(sql, "$shorten_waits");
    state->claimed =
        il_exec_counted(sql,
                        "$waiting_at_most($seconds) UPDATE $state SET serial = serial + 1"
                        " WHERE id = $id AND $unchanged",
                        &rows);
    odbc->timeout_seconds = 0;
    il_exec_if_known(sql, "$restore_waits");
    if (il_failed_in_class(sql->cx, "57014"))
        sql->cx->error->status = INCLOAD_ERROR_BUSY;
    return state->claimed && (rows == 1 || fail_overtaken(state));
}

static bool refuse(const il_state *state, const char *what, const char *recorded, const char *given)
{
    return il_fail(state->sql.cx, INCLOAD_ERROR_STATE,
                   "%s is loaded with the %s (%.200s), and this pipeline has (%.200s). If it is "
                   "another load, give each a partition or a name; if it is the same load, ask to "
                   "rebind its state",
                   state->target, what, recorded ? recorded : "none", given ? given : "none");
}

bool il_state_check(il_state *state, const il_bond *bond, bool rebind, bool *keep_position)
{
    const il_bond *old = &state->bond;
    const struct {
        const char *what, *recorded, *given;
    } parts[] = {
        {"source", old->source, bond->source},
        {"key", old->key, bond->key},
        {"cursor", old->cursor, bond->cursor},
        {"strategy", old->strategy, bond->strategy},
        {"source database", old->source_database, bond->source_database},
    };
    *keep_position = true;
    for (size_t i = 0; old->source && i < IL_COUNT(parts); i++) {
        if (il_same_text(parts[i].recorded, parts[i].given))
            continue;
        *keep_position = i == IL_COUNT(parts) - 1;
        return rebind || refuse(state, parts[i].what, parts[i].recorded, parts[i].given);
    }
    return true;
}

bool il_state_check_partitioning(il_state *state)
{
    il_sql *sql = &state->sql;
    il_rows others;
    il_let(sql, "is", state->partition ? "IS" : "IS NOT");
    query(state, "SELECT target FROM $state WHERE partition_value $is NULL AND had_rows = 1",
          &others);
    for (size_t row = 0; row < others.count; row++)
        if (il_same_text(il_rows_at(&others, row, 0), state->target))
            return il_fail(sql->cx, INCLOAD_ERROR_STATE,
                           "%s is loaded %s by another pipeline; give every pipeline of a shared "
                           "table a partition, or ask to rebind",
                           state->target, state->partition ? "as a whole" : "in partitions");
    return il_ok(sql->cx);
}

bool il_state_has_neighbours(il_state *state)
{
    il_rows others;
    query(state, "SELECT target, partition_value FROM $state WHERE id <> $id AND had_rows = 1",
          &others);
    for (size_t row = 0; row < others.count; row++)
        if (il_same_text(il_rows_at(&others, row, 0), state->target) &&
            il_same_text(il_rows_at(&others, row, 1), state->partition))
            return true;
    return false;
}

bool il_state_target_is_ours(il_state *state)
{
    il_rows made = {0};
    if (!state->created && !state->is_disowned)
        query(state, "SELECT target FROM $state WHERE created = 1", &made);
    for (size_t row = 0; row < made.count; row++)
        state->created |= il_same_text(il_rows_at(&made, row, 0), state->target);
    return state->created;
}

bool il_state_note_created(il_state *state)
{
    state->created = true;
    return state->is_read_only ||
           (insert_row(state) &&
            il_exec(&state->sql, "UPDATE $state SET created = 1 WHERE id = $id"));
}

static bool update(il_state *state, il_sql *sql, const char *assignments)
{
    uint64_t rows = 0;
    il_let_template(sql, "assignments", assignments);
    il_let_value(sql, "checkpoint", state->checkpoint);
    il_let_count(sql, "serial", (uint64_t)state->serial++ + state->claimed);
    return insert_row(state) &&
           il_exec_counted(
               sql,
               "UPDATE $state SET $assignments checkpoint_notes = $checkpoint, serial = serial + 1"
               " WHERE id = $id AND serial = $serial",
               &rows) &&
           (rows == 1 || fail_overtaken(state));
}

bool il_state_write(il_state *state)
{
    il_sql sql = il_sql_within(&state->sql);
    il_let_value(&sql, "source_database", state->bond.source_database);
    il_let_value(&sql, "source", state->bond.source);
    il_let_value(&sql, "key", state->bond.key);
    il_let_value(&sql, "cursor", state->bond.cursor);
    il_let_value(&sql, "strategy", state->bond.strategy);
    il_let_value(&sql, "columns", state->columns);
    il_let_value(&sql, "columns_seen", state->columns_seen);
    il_let_value(&sql, "mark", state->position.mark);
    il_let_value(&sql, "progress", state->position.progress);
    il_let_count(&sql, "had_rows", state->had_rows);
    il_let_count(&sql, "created", state->created);
    return update(state, &sql,
                  "target = $target, source_database = $source_database,"
                  " source = $source, key_columns = $key, cursor_column = $cursor,"
                  " strategy = $strategy, columns_loaded = $columns, mark = $mark,"
                  " progress = $progress, had_rows = $had_rows, created = $created,"
                  " columns_seen = $columns_seen,");
}

bool il_state_checkpoint(il_state *state, const char *checkpoint)
{
    il_sql sql = il_sql_within(&state->sql);
    state->checkpoint = checkpoint;
    return update(state, &sql, "");
}
