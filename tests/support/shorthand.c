#include "shorthand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *stamp_from_now(long seconds)
{
    static time_t now;
    if (!now) {
        now = time(NULL);
    }
    time_t moment = now + seconds;
    struct tm fields;
    char stamp[sizeof "2020-01-01 10:00:00"];
    EXPECT(strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", gmtime_r(&moment, &fields)) > 0);
    return text_format("%s", stamp);
}

/* Expand the start of what follows an @. */
static const char *expand_piece(const database *db, const char *piece)
{
    const char *const words[][2] = {
        {"STAMP", db->engine->stamp_type},
        {"ZONED", db->engine->zoned_type},
        {"TEXT", db->engine->text_type},
        {"BLOB", db->engine->blob_type},
        {"UUID", db->engine->uuid_type},
        {"DATABASE", db->name},
        {"ANNEX", text_format("%s_annex", db->name)},
        {"end", "9999-12-31"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncmp(piece, words[i][0], strlen(words[i][0])) == 0) {
            return text_format("%s%s", words[i][1], piece + strlen(words[i][0]));
        }
    }
    if (strncmp(piece, "now", strlen("now")) == 0) {
        char *rest = NULL;
        long seconds = strtol(piece + strlen("now"), &rest, 10);
        return text_format("%s%s", stamp_from_now(seconds), rest);
    }
    if (piece[0] == 'd' && isdigit((unsigned char)piece[1])) {
        return text_format("2020-01-0%s", piece + 1);
    }
    if (isdigit((unsigned char)piece[0]) && strlen(piece) >= strlen("10:00")) {
        return text_format("2020-01-01 %.5s:00%s", piece, piece + strlen("10:00"));
    }
    return text_format("@%s", piece);
}

const char *expand(const database *db, const char *text)
{
    if (!text) {
        return NULL;
    }
    list pieces = text_split(text, "@");
    for (size_t i = 1; i < pieces.count; i++) {
        pieces.items[i] = expand_piece(db, pieces.items[i]);
    }
    return list_join(pieces, "");
}
