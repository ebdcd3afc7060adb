#include "trial.h"

#include "places.h"

#include "support/administration.h"

#include <stdio.h>
#include <string.h>

enum { SHORTEST_DIGEST = 8 };

static void record(char place[LONGEST_RESULT], const char *text)
{
    EXPECT(snprintf(place, LONGEST_RESULT, "%s", text) < LONGEST_RESULT);
}

/* Names are cut where a digest begins, since those differ from one database to the next. */
static const char *names_in(database *db)
{
    list names = database_list_objects(db);
    for (size_t i = 0; i < names.count; i++) {
        const char *end = names.items[i];
        while (*end && strspn(end, "0123456789abcdef") < SHORTEST_DIGEST) {
            end++;
        }
        names.items[i] = text_copy(names.items[i], (size_t)(end - names.items[i]));
    }
    list_sort(&names);
    return list_join(names, " ");
}

static const char *objects_of(fixture *f)
{
    return text_format("%s | %s", names_in(f->source), names_in(f->target));
}

static void note_points(rehearsal *clean, fixture *f, int day)
{
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        const fault *each = &faults[kind];
        clean->points[kind][day] =
            each->count_points ? each->count_points(f) : points_passed(each->trap.at);
    }
    EXPECT(points_passed(AT_ALLOCATION) > 0);
    EXPECT(clean->load->uninstalls || points_passed(AT_COMMIT) > 0);
}

static bool is_faulty(const workload *load, int day)
{
    return day < FAULTY_DAYS && workload_works_on(load, day);
}

static bool is_uninstalling(const workload *load, int day)
{
    return load->uninstalls && workload_works_on(load, day);
}

static void rehearse_day(rehearsal *clean, fixture *f, int day)
{
    const workload *load = clean->load;
    record(clean->before[day], workload_result(f, load));
    points_arm((trap){0}, 0);
    points_watch_for(load->calls);
    expect_success(workload_run(f, load));
    if (is_faulty(load, day)) {
        note_points(clean, f, day);
        EXPECT(!load->calls || points_saw_it());
    }
    record(clean->after[day], workload_result(f, load));
    record(clean->objects[day], objects_of(f));
    EXPECT((strcmp(clean->before[day], clean->after[day]) == 0) == is_uninstalling(load, day));
}

void rehearse(rehearsal *clean)
{
    fixture *f = allocate(sizeof *f);
    workload_start(f, clean->load, clean->route);
    workload_connect(f, clean->load);
    memset(clean->points, 0, sizeof clean->points);
    for (int day = 0; day < DAYS; day++) {
        workload_begin_day(f, clean->load, day);
        rehearse_day(clean, f, day);
    }
    expect_no_stage(f);
    expect_no_leak();
}

typedef struct trial {
    const rehearsal *clean;
    size_t kind;
    progress *so_far;
    fixture *f;
    int day;
    const char *earlier; /* The fault before the last. */
    bool had_a_fault;
    bool may_be_half_uninstalled;
} trial;

static void expect_result(const char *what, const char *actual, const char *expected)
{
    if (strcmp(actual, expected) != 0) {
        expect_rows(what, text_split(actual, "; "), text_split(expected, "; "));
    }
}

/* A connection can break after a run's last use of it, which only the next run finds out. */
static bool may_have_lost_a_connection(const trial *t, incload_status status)
{
    return faults[t->kind].breaks_connections && status == INCLOAD_ERROR_CONNECTION;
}

/* Return whether the run may have committed. An error that could not be made has no step. */
static bool judge_failure(const trial *t, ending ended)
{
    const incload_error *error = expect_failure(ended.status, ANY_FAILURE, "");
    const char *message = incload_error_get_message(error);
    if (!ended.place && !may_have_lost_a_connection(t, ended.status)) {
        fail("the run failed before it met the fault: %s\n       after %s", message, t->earlier);
    }
    bool lacked_an_object = t->clean->load->makes_objects && text_mentions(message, "is NULL");
    if (faults[t->kind].is_transient && !incload_error_is_transient(error) && !lacked_an_object) {
        fail("this should be transient: [%s] %s", incload_error_get_sqlstate(error), message);
    }
    incload_step step = incload_error_get_step(error);
    return step == INCLOAD_STEP_NONE || step >= INCLOAD_STEP_COMMIT;
}

/* A handle that the host lent is the host's to replace. */
static void replace_broken_handles(const trial *t)
{
    if (faults[t->kind].breaks_connections && t->f->route.way == ADOPTED) {
        workload_connect(t->f, t->clean->load);
    }
}

static run_kind kind_of_run(const trial *t)
{
    if (!t->so_far->is_surveyed) {
        return SURVEY;
    }
    return t->had_a_fault ? AFTER_FAULT : CLEAN_RUN;
}

static ending inflict(trial *t, long point)
{
    const fault *kind = &faults[t->kind];
    char *note = t->so_far->note;
    size_t size = sizeof t->so_far->note;
    t->earlier = text_format("%s", note);
    int length = snprintf(note, size, "%s on day %d, point %ld", kind->name, t->day + 1, point);
    if (t->so_far->by_place) {
        places_begin_run(t->day, kind_of_run(t));
    }
    ending ended =
        kind->inflict(kind, t->f, t->clean->load, t->so_far->by_place ? NEW_PLACE : point);
    (void)snprintf(note + length, size - (size_t)length, ", at: %s",
                   ended.place ? ended.place : "(not reached)");
    t->so_far->inflicted += ended.place != NULL;
    t->had_a_fault |= ended.place != NULL;
    return ended;
}

/* Return whether the day's work is still to be done. */
static bool suffer(trial *t, long point)
{
    ending ended = inflict(t, point);
    expect_none_held(STATEMENTS);
    expect_none_held(THREADS);
    expect_none_held(FILES);

    bool succeeded = ended.returned && ended.status == INCLOAD_OK;
    bool may_be_loaded = !ended.returned || succeeded || judge_failure(t, ended);
    replace_broken_handles(t);
    const char *loaded = workload_result(t->f, t->clean->load);
    const char *before = t->clean->before[t->day];
    bool is_complete = succeeded || (may_be_loaded && strcmp(loaded, before) != 0);
    expect_result(succeeded ? "the target after a success" : "the target after a failure", loaded,
                  is_complete ? t->clean->after[t->day] : before);
    t->may_be_half_uninstalled = t->clean->load->uninstalls && !succeeded;
    if (succeeded && is_uninstalling(t->clean->load, t->day)) {
        expect_text("what is left installed", objects_of(t->f), t->clean->objects[t->day]);
    }
    return !is_complete;
}

static void suffer_in_a_row(trial *t)
{
    long *next = &t->so_far->next[t->day];
    bool pending = true;
    for (long i = 0; pending && i < t->so_far->in_a_row; i++) {
        long point = *next;
        if (!t->so_far->by_place && point > t->clean->points[t->kind][t->day]) {
            return;
        }
        *next += t->so_far->stride[t->day];
        pending = suffer(t, point);
    }
}

/* An uninstall cannot commit in source and target at once, so a run may find it half done. */
static incload_status finish_uninstalling(const trial *t, incload_status status)
{
    if (!t->may_be_half_uninstalled || status != INCLOAD_ERROR_STATE) {
        return status;
    }
    expect_failure(status, INCLOAD_ERROR_STATE, "position lost");
    expect_result("the target after a refusal", workload_result(t->f, t->clean->load),
                  t->clean->before[t->day]);
    expect_success(t->clean->load->work(t->f));
    return workload_run(t->f, t->clean->load);
}

/* New connections show that the old ones, which stay open, hold no lock. The old ones show that
 * they still serve. Each day takes its turn at both. */
static void recover(const trial *t)
{
    if ((t->so_far->trials + t->day) % 2 == 0) {
        workload_connect(t->f, t->clean->load);
    }
    incload_status status = workload_run(t->f, t->clean->load);
    for (int lost = 0; lost < ROLE_COUNT && may_have_lost_a_connection(t, status); lost++) {
        EXPECT(incload_error_is_transient(expect_failure(status, ANY_FAILURE, "")));
        status = workload_run(t->f, t->clean->load);
    }
    expect_success(finish_uninstalling(t, status));
    expect_result("the target after the next run", workload_result(t->f, t->clean->load),
                  t->clean->after[t->day]);
}

void trial_play(const rehearsal *clean, size_t kind, progress *so_far)
{
    trial t = {.clean = clean, .kind = kind, .so_far = so_far, .f = allocate(sizeof *t.f)};
    runner_set_note(so_far->note);
    workload_start(t.f, clean->load, clean->route);
    workload_connect(t.f, clean->load);
    for (; t.day < DAYS; t.day++) {
        workload_begin_day(t.f, clean->load, t.day);
        if (is_faulty(clean->load, t.day)) {
            suffer_in_a_row(&t);
        }
        /* What a failed uninstall leaves has to serve the next day's load. */
        if (!is_uninstalling(clean->load, t.day)) {
            recover(&t);
        }
    }
    expect_text("the list of objects", objects_of(t.f), clean->objects[DAYS - 1]);
    expect_no_leak();
}
