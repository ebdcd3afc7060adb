/* A value that is let into a column is still that value, and its binary COPY row is well formed. */
#include "fuzz.h"

#include "base/convert.h"
#include "base/moment.h"
#include "base/number.h"
#include "dialect/dialect.h"
#include "lane/copy_rows.h"

#include <stdlib.h>

enum { MOST_PLACES = 400 };

static const il_driver *const drivers[] = {&il_driver_postgres, &il_driver_mysql,
                                           &il_driver_sqlite};

static void check_same_value(il_value before, il_value after, const il_type *type)
{
    il_number numbers[2];
    il_moment moments[2];
    if ((type->kind == IL_INT || type->kind == IL_DECIMAL) &&
        il_number_parse(&numbers[0], before.data, before.length)) {
        CHECK(il_number_parse(&numbers[1], after.data, after.length));
        CHECK(il_number_compare(&numbers[0], &numbers[1]) == 0);
    } else if (il_type_is_moment(type)) {
        CHECK(il_moment_parse(&moments[0], before.data, before.length));
        CHECK(il_moment_parse(&moments[1], after.data, after.length));
        CHECK(il_moment_compare(&moments[0], &moments[1]) == 0);
    } else if (type->kind == IL_TEXT || type->kind == IL_BINARY || type->kind == IL_OTHER) {
        check_bytes(after, before.data, before.length);
    }
}

static void check_binary_row(il_value value, il_column *from, il_column *to)
{
    il_block block = {.columns = 1};
    il_buffer row = {0};
    il_value field;
    il_block_add(&block, value);
    if (il_copy_can_be_binary(il_columns_of(from), il_columns_of(to)) &&
        il_copy_add_binary_row(&row, &block, 0, il_columns_of(to))) {
        CHECK(il_copy_split_binary_row((il_value){row.data, row.length, IL_AS_BLOB}, &field, 1));
    }
    il_buffer_free(&row);
    il_block_free(&block);
}

void fuzz(input *in)
{
    const il_driver *driver = drivers[take_byte(in) % IL_COUNT(drivers)];
    il_column from = {.type = il_driver_sqlite.read_type(in->cx, "TEXT")};
    il_column to = {.type = driver->read_type(in->cx, take_text(in))};
    il_value before = take_rest(in);
    il_value after = before;
    il_buffer scratch = {0};
    /* A database would not have declared such a type. */
    if (labs(to.type.scale) > MOST_PLACES ||
        (to.type.kind == IL_INT && (to.type.size < 1 || to.type.size > 64))) {
        return;
    }
    if (!il_convert(&after, &from.type, &to.type, &scratch)) {
        CHECK(after.data[after.length] == '\0');
        check_same_value(before, after, &to.type);
        if (driver == &il_driver_postgres) {
            check_binary_row(after, &from, &to);
        }
    }
    il_buffer_free(&scratch);
}
