/* Whatever a message of the log is said to hold lies within its bytes. */
#include "fuzz.h"

#include "capture/pgoutput.h"

enum { MOST_COLUMNS = 4 };

static void check_row(il_wire row, il_value bytes)
{
    il_value values[MOST_COLUMNS];
    for (size_t width = 0; width <= MOST_COLUMNS; width++) {
        for (size_t i = 0; i < width && il_wire_row(row, values, width); i++) {
            CHECK(values[i].form == IL_NULL ||
                  (values[i].data > bytes.data &&
                   values[i].data + values[i].length <= bytes.data + bytes.length));
        }
    }
}

void fuzz(input *in)
{
    il_value bytes = {(const char *)in->at, in->left, IL_AS_BLOB};
    il_message message;
    if (!il_message_parse(&message, bytes)) {
        return;
    }
    check_row(message.old_row, bytes);
    check_row(message.new_row, bytes);
    for (size_t i = 0; i < message.count && !message.items.is_spoiled; i++) {
        if (message.kind == 'R') {
            CHECK(strlen(il_wire_column_name(&message.items)) < bytes.length);
        } else {
            il_wire_relation(&message.items);
            CHECK(!message.items.is_spoiled);
        }
    }
}
