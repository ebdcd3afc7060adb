/* Stored positions: any text is safe to read, and what is written is read back. */
#include "fuzz.h"

#include "capture/notes.h"
#include "capture/progress.h"
#include "db/spans.h"

static void check_notes(il_context *cx, const char *stored, const char *value)
{
    const char *notes = il_note_add(cx, il_note_add_number(cx, NULL, "a", -7), "b", value);
    CHECK(il_note_number(cx, notes, "a", 0) == -7);
    CHECK(il_same_text(il_note(cx, notes, "b"), il_copy_bytes(cx, value, strcspn(value, "\n"))));
    const char *nested = il_notes_nest(cx, notes, "in.", stored);
    CHECK(il_same_text(il_notes_under(cx, nested, "in."), *stored ? stored : NULL));
    CHECK(il_same_text(il_notes_outside(cx, nested, "in."), notes));
}

static bool holds(il_spans spans, int64_t number)
{
    for (size_t i = 0; i < spans.count; i++) {
        if (spans.at[i].first <= number && number <= spans.at[i].last) {
            return true;
        }
    }
    return false;
}

static bool are_apart(il_spans spans)
{
    for (size_t i = 0; i < spans.count; i++) {
        if (spans.at[i].first > spans.at[i].last ||
            (i && spans.at[i].first <= spans.at[i - 1].last)) {
            return false;
        }
    }
    return true;
}

static void check_spans(il_context *cx, il_spans all, il_spans taken)
{
    il_spans left = il_spans_minus(cx, all, taken);
    if (!are_apart(all) || !are_apart(taken)) {
        return;
    }
    il_spans again = il_spans_read(cx, il_spans_write(cx, all));
    CHECK(again.count == all.count && memcmp(again.at, all.at, all.count * sizeof *all.at) == 0);
    for (int64_t number = 0; number < 100; number++) {
        CHECK(holds(left, number) == (holds(all, number) && !holds(taken, number)));
    }
}

/* Each reading turns the order of the open transactions round. */
static void check_progress(il_context *cx, const char *stored)
{
    const char *written[3];
    il_progress progress;
    for (size_t i = 0; i < IL_COUNT(written); i++) {
        if (!il_progress_read(cx, &progress, i ? written[i - 1] : stored)) {
            CHECK(i == 0);
            return;
        }
        written[i] = il_progress_write(cx, &progress);
    }
    CHECK(il_same_text(written[0], written[2]));
}

void fuzz(input *in)
{
    const char *first = take_text(in);
    const char *second = take_text(in);
    check_notes(in->cx, first, second);
    check_spans(in->cx, il_spans_read(in->cx, first), il_spans_read(in->cx, second));
    check_progress(in->cx, first);
}
