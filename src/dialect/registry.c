#include "dialect/changes.h"

#include "base/name.h"

static const il_dialect *const dialects[] = {&il_dialect_postgres, &il_dialect_mysql,
                                             &il_dialect_sqlite};
static const il_driver *const drivers[] = {&il_driver_postgres, &il_driver_mysql, &il_driver_myodbc,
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

void il_add_change_macros(const il_macro **macros, const il_driver *driver)
{
    static const struct {
        const char *driver;
        const il_macro *changes, *log;
    } known[] = {{"postgres", il_postgres_changes, il_postgres_log},
                 {"mysql", il_mysql_changes, NULL},
                 {"sqlite", il_sqlite_changes, NULL}};
    for (size_t i = 0; i < IL_COUNT(known); i++) {
        if (strcmp(driver->name, known[i].driver) == 0) {
            macros[0] = known[i].changes;
            macros[1] = known[i].log;
        }
    }
}

const il_macro *il_server_macros_for(il_context *cx, const il_driver *driver, const char *product)
{
    bool is_mysql = driver->name == il_driver_mysql.name && !mentions(cx, product, "mariadb");
    return is_mysql ? il_mysql_server_macros : NULL;
}
