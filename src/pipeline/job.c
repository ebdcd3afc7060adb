/* Merging the loads of a run, whose targets may refer to each other. */
#include "pipeline/run.h"

#include "db/references.h"

typedef struct member {
    il_load *load;
    il_reference *references;
    enum { UNPLACED, BEING_PLACED, PLACED } state;
} member;

typedef struct job {
    member *members;
    il_load **order; /* parents first */
    size_t count;
    size_t placed;
    bool has_circle;
} job;

static void note_referrer(il_load *parent, const il_load *child, const il_reference *reference)
{
    il_sql sql = il_sql_within(&parent->target.sql);
    il_let(&sql, "child", child->target.table.sql);
    il_let_list(&sql, "link", reference->columns);
    parent->merge.referred =
        il_join(sql.cx, parent->merge.referred, " OR ",
                il_expand(&sql,
                          "EXISTS (SELECT 1 FROM $child incload_child"
                          " WHERE $link[incload_child.# = $target.$expr][ AND ])"));
}

static void place(job *j, member *m)
{
    j->has_circle |= m->state == BEING_PLACED;
    if (m->state != UNPLACED)
        return;
    m->state = BEING_PLACED;
    for (const il_reference *reference = m->references; reference; reference = reference->next) {
        for (member *other = j->members; other != j->members + j->count; other++) {
            const char *table = other->load->target.table.sql;
            if (!il_same_text(table, reference->parent.sql) ||
                il_same_text(table, m->load->target.table.sql))
                continue;
            note_referrer(other->load, m->load, reference);
            place(j, other);
        }
    }
    m->state = PLACED;
    j->order[j->placed++] = m->load;
}

/* A load with nothing new cannot let go of a parent, so it has no part in this. */
static bool gather(incload_run *run, job *j)
{
    il_context *cx = &run->object.cx;
    size_t most = 0;
    IL_EACH_LOAD (load, run)
        most++;
    *j = (job){.members = il_alloc(cx, most, sizeof(member)),
               .order = il_alloc(cx, most, sizeof(il_load *))};
    if (!j->members || !j->order)
        return false;
    IL_EACH_LOAD (load, run)
        if (!load->reading.plan.idle)
            j->members[j->count++].load = load;
    for (size_t i = 0; i < j->count && j->count > 1; i++) {
        const il_target *target = &j->members[i].load->target;
        if (target->table.exists)
            j->members[i].references = il_table_references(&target->sql, &target->table);
    }
    for (size_t i = 0; i < j->count; i++)
        place(j, &j->members[i]);
    il_sql sql = il_db_sql(cx, run->target);
    return j->has_circle ? il_exec_if_known(&sql, "$defer_references") : il_ok(cx);
}

static bool take_step(const job *j, bool (*step)(il_merge *), bool parents_first)
{
    for (size_t i = 0; i < j->count; i++)
        if (!step(&j->order[parents_first ? i : j->count - 1 - i]->merge))
            return false;
    return true;
}

bool il_run_merge(incload_run *run)
{
    job j;
    return gather(run, &j) && il_run_each(run, il_load_before_merge) &&
           take_step(&j, il_merge_arrange, true) && il_run_each(run, il_load_before_writing) &&
           take_step(&j, il_merge_clear, false) && take_step(&j, il_merge_apply, true) &&
           take_step(&j, il_merge_finish, false) && il_run_each(run, il_load_after_merge);
}
