#include "dialect/dialect.h"

#include "base/name.h"

static const il_dialect *const dialects[] = {&il_dialect_postgres, &il_dialect_mysql,
                                             &il_dialect_sqlite};
static const il_driver *const drivers[] = {&il_driver_postgres, &il_driver_mysql,
                                           &il_driver_sqlite};

static bool mentions(il_context *cx, const char *text, const char *words)
{
    const char *lower = il_name_lower(cx, text);
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (memmem(lower, strlen(lower), words, length))
            return true;
    }
    return false;
}

const il_dialect *il_dialect_for(il_context *cx, const char *product)
{
    for (size_t i = 0; i < IL_COUNT(dialects); i++)
        if (mentions(cx, product, dialects[i]->product))
            return dialects[i];
    return &il_dialect_generic;
}

const il_driver *il_driver_for(il_context *cx, const char *library)
{
    for (size_t i = 0; i < IL_COUNT(drivers); i++)
        if (mentions(cx, library, drivers[i]->libraries))
            return drivers[i];
    return &il_driver_unknown;
}
