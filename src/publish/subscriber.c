/* The public subscription object, and what a subscriber does with it. */
#include "publish/set.h"

#include "table/origin.h"

incload_subscription *incload_subscription_new(incload_change_set *set, const char *name)
{
    incload_subscription *subscription = il_object_new(sizeof *subscription);
    if (subscription) {
        subscription->set =
            il_object_attach(&subscription->object, set, "subscription's change set");
        subscription->name = il_object_text(&subscription->object, name, "subscription's name");
    }
    return subscription;
}

void incload_subscription_add_view(incload_subscription *subscription, incload_source *table,
                                   const char *view)
{
    il_listed *listed =
        subscription ? il_listed_add(&subscription->object, &subscription->views, table) : NULL;
    if (listed)
        listed->view = il_object_text(&subscription->object, view, "view's name");
}

void incload_subscription_free(incload_subscription *subscription)
{
    if (!il_object_release(subscription))
        return;
    il_listed_free(subscription->views);
    incload_change_set_free(subscription->set);
    il_object_destroy(subscription);
}

static bool open_view(il_set *set, const il_listed *listed, il_recorder *recorder,
                      il_columns *shown)
{
    il_context *cx = set->sql.cx;
    il_origin origin;
    il_watch watch;
    if (!il_object_check(cx, listed->table) ||
        !il_origin_find(&origin, cx, listed->table, set->db) ||
        !il_set_follow(set, &origin.table, recorder, &watch))
        return false;
    il_origin_narrow(&origin, recorder->published);
    il_let(&origin.sql, "src", "c");
    if (!il_origin_choose(&origin, (il_partition){0}))
        return false;
    *shown = origin.chosen;
    return !(origin.filter || origin.flag) ||
           il_fail(cx, INCLOAD_ERROR_USAGE,
                   "a view shows every change of %s; filter it when you read it", origin.label);
}

/* A view is replaced only if it is this subscriber's, which its text tells. */
static bool activate_view(il_set *set, const il_listed *listed, const char *subscriber)
{
    il_recorder recorder;
    il_columns shown;
    il_script script = {.cx = set->sql.cx};
    if (!open_view(set, listed, &recorder, &shown))
        return false;
    il_sql sql = il_sql_within(&recorder.sql);
    const char *mark =
        il_format(sql.cx, "%s%s", subscriber, il_installed_id(sql.cx, recorder.id, listed->view));
    il_let(&sql, "view", il_view_called(&sql, set->schema, listed->view));
    il_let_value(&sql, "mark", mark);
    il_let_list(&sql, "shown", shown);
    il_script_add_drops(&script, &set->sql, mark, "VIEW");
    il_script_add_view(
        &script, &sql, "CREATE VIEW $view",
        "SELECT c.incload_operation, c.incload_order,"
        " c.incload_changed_at, c.incload_user, c.incload_changed, $shown[$expr AS #]"
        " FROM $subscribers s"
        " JOIN $windows w ON w.table_id = s.table_id"
        "  AND w.window_number > s.low AND w.window_number <= s.high"
        " JOIN $changes c ON c.incload_order BETWEEN w.first_id AND w.last_id"
        " WHERE s.subscriber_id = $subscriber_id AND s.table_id = $table_id"
        "   AND s.nonce <> $mark AND $happened");
    return il_windows_join(&recorder) && il_script_run(&script, &sql);
}

static bool activate(il_set *set, const incload_subscription *subscription, const char *id)
{
    if (!subscription->views)
        return il_fail(set->sql.cx, INCLOAD_ERROR_USAGE,
                       "the subscription has no view; add one with incload_subscription_add_view");
    il_windows_assign(set);
    for (const il_listed *listed = subscription->views; listed; listed = listed->next)
        if (!activate_view(set, listed, id))
            return false;
    return true;
}

static bool extend(il_set *set, const incload_subscription *subscription, const char *id)
{
    (void)subscription;
    (void)id;
    return il_windows_assign(set) && il_windows_extend(&set->sql, "1 = 1");
}

typedef struct errand {
    const incload_subscription *subscription;
    bool (*work)(il_set *, const incload_subscription *, const char *id); /* or */
    const char *statement;                                                /* followed by a sweep */
    bool needs_active;
    bool drops_views;
} errand;

static bool check_active(il_set *set, const errand *e)
{
    return !e->needs_active ||
           il_has_row(&set->sql,
                      "SELECT 1 FROM $subscribers WHERE subscriber_id = $subscriber_id") ||
           il_fail(set->sql.cx, INCLOAD_ERROR_NOT_FOUND,
                   "the change set %s has no subscription %s; activate it, or run its pipeline",
                   set->name, e->subscription->name);
}

static bool carry_out(il_set *set, const errand *e, const char *id)
{
    il_script script = {.cx = set->sql.cx};
    if (e->work)
        return e->work(set, e->subscription, id);
    if (e->drops_views) {
        il_windows_assign(set);
        il_script_add_drops(&script, &set->sql, id, "VIEW");
    }
    return il_exec(&set->sql, e->statement) && il_windows_sweep(set) &&
           il_script_run(&script, &set->sql);
}

static bool run_errand(il_set *set, const void *self)
{
    const errand *e = self;
    const char *id = il_set_name_subscriber(set, e->subscription->name);
    il_turn turn;
    if (e->drops_views ? !il_set_exists(set) : !il_set_require(set))
        return il_ok(set->sql.cx);
    if (il_turn_begin(&turn, set->sql.cx, set->db, set->id) && check_active(set, e))
        carry_out(set, e, id);
    return il_turn_end(&turn);
}

static incload_status serve(errand e, incload_error **error)
{
    return il_set_serve(e.subscription, e.subscription ? e.subscription->set : NULL, run_errand, &e,
                        error);
}

incload_status incload_subscription_activate(incload_subscription *subscription,
                                             incload_error **error)
{
    return serve((errand){subscription, .work = activate}, error);
}

incload_status incload_subscription_extend(incload_subscription *subscription,
                                           incload_error **error)
{
    return serve((errand){subscription, .work = extend, .needs_active = true}, error);
}

incload_status incload_subscription_purge(incload_subscription *subscription, incload_error **error)
{
    return serve((errand){subscription, .needs_active = true,
                          .statement = "UPDATE $subscribers SET settled = high, low = high"
                                       " WHERE subscriber_id = $subscriber_id AND low < high"},
                 error);
}

incload_status incload_subscription_discard(incload_subscription *subscription,
                                            incload_error **error)
{
    return serve((errand){subscription, .needs_active = true,
                          .statement = "UPDATE $subscribers SET low = high"
                                       " WHERE subscriber_id = $subscriber_id"},
                 error);
}

incload_status incload_subscription_drop(incload_subscription *subscription, incload_error **error)
{
    return serve(
        (errand){subscription, .drops_views = true,
                 .statement = "DELETE FROM $subscribers WHERE subscriber_id = $subscriber_id"},
        error);
}
