#include "state/digests.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>

enum { PART_ENTRIES = 16384 };

bool il_digest_log_read(il_state *state, il_digest_log *log)
{
    const char *header =
        state->is_missing
            ? NULL
            : il_query_text(&state->sql,
                            "SELECT describes FROM $digests WHERE pipeline_id = $id AND part = 0");
    char *rest = NULL;
    *log = (il_digest_log){0};
    if (header) {
        log->parts = strtoull(header, &rest, 10);
        log->entries = strtoull(rest, &rest, 10);
        log->keys = strtoull(rest, &rest, 10);
        log->describes = rest + strspn(rest, " ");
    }
    return il_ok(state->sql.cx);
}

static uint64_t replay_part(il_sql *sql, il_buffer *bytes, il_entries_reader read, void *self)
{
    bool as_hex = il_sql_has(sql, "hex");
    il_form form = as_hex ? IL_AS_TEXT : IL_AS_BLOB;
    il_let_template(sql, "entries", as_hex ? "$hex(entries)" : "entries");
    const char *query =
        il_expand(sql, "SELECT $entries FROM $digests WHERE pipeline_id = $id AND part = $part");
    il_reader *reader = il_reader_open(sql->cx, &sql->session->odbc, query, &form);
    const il_value *part = reader ? il_reader_next(sql->cx, reader) : NULL;
    bytes->length = 0;
    if (part)
        il_buffer_add(bytes, part->data, part->length);
    il_reader_close(reader);
    if (bytes->failed)
        il_record_memory(sql->cx);
    if (!bytes->data || !il_ok(sql->cx))
        return 0;
    size_t count = (as_hex ? il_unhex(bytes->data, bytes->data, bytes->length) : bytes->length) /
                   sizeof(il_entry);
    il_entry *entries = (il_entry *)(void *)bytes->data;
    for (size_t i = 0; i < count; i++)
        entries[i] = (il_entry){le64toh(entries[i].key), le64toh(entries[i].row)};
    return read(self, entries, count) ? count : 0;
}

bool il_digest_log_replay(il_state *state, const il_digest_log *log, il_entries_reader read,
                          void *self)
{
    il_sql sql = il_sql_within(&state->sql);
    il_buffer bytes = {0};
    uint64_t entries = 0;
    for (uint64_t part = 1; part <= log->parts && il_ok(sql.cx); part++) {
        il_let_count(&sql, "part", part);
        entries += replay_part(&sql, &bytes, read, self);
    }
    il_buffer_free(&bytes);
    if (entries != log->entries)
        il_record(sql.cx, INCLOAD_ERROR_STATE,
                  "the digests of %s are incomplete; delete its rows from incload_digests",
                  state->target);
    return il_ok(sql.cx);
}

static bool append_parts(il_sql *sql, il_digest_log *log, FILE *file)
{
    il_entry *entries = il_alloc(sql->cx, PART_ENTRIES + 1, sizeof *entries);
    const char *insert =
        il_expand(sql, "INSERT INTO $digests (pipeline_id, part, entries) VALUES ($id, ?, ?)");
    il_prepared *prepared = il_prepared_open(sql->cx, &sql->session->odbc, insert, 2);
    size_t count = 0;
    while (entries && il_ok(sql->cx) &&
           (count = fread(entries, sizeof *entries, PART_ENTRIES, file))) {
        for (size_t i = 0; i < count; i++)
            entries[i] = (il_entry){htole64(entries[i].key), htole64(entries[i].row)};
        const char *part = il_format(sql->cx, "%" PRIu64, ++log->parts);
        il_value values[] = {{part, strlen(part), IL_AS_INT},
                             {(const char *)entries, count * sizeof *entries, IL_AS_BLOB}};
        il_prepared_run(sql->cx, prepared, values);
        log->entries += count;
    }
    il_prepared_close(prepared);
    return il_ok(sql->cx);
}

bool il_digest_log_append(il_state *state, il_digest_log *log, FILE *entries)
{
    il_sql sql = il_sql_within(&state->sql);
    if (fseek(entries, 0, SEEK_SET) != 0 || !append_parts(&sql, log, entries) || ferror(entries))
        return il_fail_temporary_file(sql.cx);
    il_let_value(&sql, "header",
                 il_format(sql.cx, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %s", log->parts,
                           log->entries, log->keys, log->describes));
    return il_exec(&sql, "DELETE FROM $digests WHERE pipeline_id = $id AND part = 0") &&
           il_exec(&sql,
                   "INSERT INTO $digests (pipeline_id, part, describes) VALUES ($id, 0, $header)");
}

bool il_digest_log_clear(il_state *state, il_digest_log *log)
{
    *log = (il_digest_log){0};
    return il_exec(&state->sql, "DELETE FROM $digests WHERE pipeline_id = $id");
}
