/* From what a driver reports to a status, an SQLSTATE and a message that quotes no row. */
#include "odbc/handle.h"

#include <stdio.h>

enum { ANY_CODE = -1 };

static const struct {
    const char *prefix;
    incload_status status;
} classes[] = {
    {"08", INCLOAD_ERROR_CONNECTION},   {"28", INCLOAD_ERROR_CONNECTION},
    {"57P", INCLOAD_ERROR_CONNECTION},  {"22", INCLOAD_ERROR_DATA},
    {"23", INCLOAD_ERROR_DATA},         {"42S02", INCLOAD_ERROR_NOT_FOUND},
    {"42S22", INCLOAD_ERROR_NOT_FOUND}, {"42P01", INCLOAD_ERROR_NOT_FOUND},
    {"42703", INCLOAD_ERROR_NOT_FOUND}, {"55P03", INCLOAD_ERROR_BUSY},
    {"HYT00", INCLOAD_ERROR_BUSY},      {"40", INCLOAD_ERROR_BUSY},
    {"55006", INCLOAD_ERROR_BUSY},      {"HY001", INCLOAD_ERROR_MEMORY},
};

/* These drivers report most failures as HY000. */
static const struct {
    const char *words;
    SQLINTEGER native;
    incload_status status;
} codes[] = {
    {"locked", 5, INCLOAD_ERROR_BUSY},
    {"constraint", 19, INCLOAD_ERROR_DATA},
    {"mismatch", 20, INCLOAD_ERROR_DATA},
    {"no such table", 1, INCLOAD_ERROR_NOT_FOUND},
    {"no such column", 1, INCLOAD_ERROR_NOT_FOUND},
    {"", 1205, INCLOAD_ERROR_BUSY},
    {"", 1265, INCLOAD_ERROR_DATA},
    {"", 1364, INCLOAD_ERROR_DATA},
    {"", 1366, INCLOAD_ERROR_DATA},
    {"", 1927, INCLOAD_ERROR_CONNECTION},
    {"", 2006, INCLOAD_ERROR_CONNECTION},
    {"", 2013, INCLOAD_ERROR_CONNECTION},
    {"", 5014, INCLOAD_ERROR_CONNECTION},
    {"server closed the connection", ANY_CODE, INCLOAD_ERROR_CONNECTION},
    {"no connection to the server", ANY_CODE, INCLOAD_ERROR_CONNECTION},
    {"data to server", ANY_CODE, INCLOAD_ERROR_CONNECTION},
    {"data from server", ANY_CODE, INCLOAD_ERROR_CONNECTION},
    {"onstraint", 3819, INCLOAD_ERROR_DATA},
};

/* Words alone count only where the server has not spoken, since its messages can quote a value. */
static bool is_meant(SQLINTEGER listed, SQLINTEGER native, const char *sqlstate)
{
    return listed == ANY_CODE ? strcmp(sqlstate, "HY000") == 0 : listed == native;
}

static incload_status status_of(const char *sqlstate, SQLINTEGER native, const char *message)
{
    for (size_t i = 0; i < IL_COUNT(codes); i++)
        if (is_meant(codes[i].native, native, sqlstate) && strstr(message, codes[i].words))
            return codes[i].status;
    for (size_t i = 0; i < IL_COUNT(classes); i++)
        if (strncmp(sqlstate, classes[i].prefix, strlen(classes[i].prefix)) == 0)
            return classes[i].status;
    return INCLOAD_ERROR_DATABASE;
}

/* MySQL's driver drops most of the server's SQLSTATEs. */
static void restore_sqlstate(char sqlstate[6], SQLINTEGER native, const char *message)
{
    static const struct {
        SQLINTEGER native;
        char sqlstate[6];
    } states[] = {
        {1045, "28000"}, {1048, "23000"}, {1053, "08S01"}, {1153, "08S01"}, {1213, "40001"},
        {1216, "23000"}, {1217, "23000"}, {1264, "22003"}, {1292, "22007"}, {1365, "22012"},
        {1367, "22007"}, {1406, "22001"}, {1416, "22003"}, {1451, "23000"}, {1452, "23000"},
        {1568, "25001"}, {1690, "22003"}, {1761, "23000"}, {3140, "22032"}, {3144, "22032"},
    };
    for (size_t i = 0; strstr(message, "[MySQL]") && i < IL_COUNT(states); i++)
        if (states[i].native == native)
            memcpy(sqlstate, states[i].sqlstate, sizeof states[i].sqlstate);
}

/* PostgreSQL has a class for a lack of resources, and the others only their own codes. */
static void mark_lack_of_room(char sqlstate[6], SQLINTEGER native, const char *message)
{
    static const struct {
        const char *words;
        SQLINTEGER native;
        char sqlstate[6];
    } states[] = {
        {"disk is full", 13, "53100"},
        {"Disk full", 1021, "53100"},
        {"is full", 1114, "53100"},
        {"has exceeded", 1226, "53400"},
    };
    for (size_t i = 0; i < IL_COUNT(states); i++)
        if (states[i].native == native && strstr(message, states[i].words))
            memcpy(sqlstate, states[i].sqlstate, sizeof states[i].sqlstate);
}

/* Drops the "[vendor][driver]" prefix, and the lines after the first, which can quote a row. */
static const char *essence(char *message)
{
    while (*message == '[' && strchr(message, ']'))
        message = strchr(message, ']') + 1;
    char *key = strstr(message, "\nDETAIL: Key (");
    if (key && key == strchr(message, '\n'))
        *key = ' ';
    size_t length = strcspn(message, "\n");
    message[length - (length && message[length - 1] == ';')] = '\0';
    return message + strspn(message, " ");
}

bool il_fail_as_driver(il_context *cx, const char *sqlstate, int32_t native, const char *message,
                       const char *sql)
{
    char state[6] = "";
    (void)snprintf(state, sizeof state, "%s", sqlstate);
    mark_lack_of_room(state, native, message);
    il_record_driver(cx, status_of(state, native, message), message, state, native, sql);
    return false;
}

bool il_handle_check(il_context *cx, SQLRETURN code, SQLSMALLINT kind, SQLHANDLE handle,
                     const char *sql)
{
    if (SQL_SUCCEEDED(code) || code == SQL_NO_DATA)
        return true;
    char sqlstate[6] = "HY000";
    char message[1024] = "the driver failed without a message";
    SQLINTEGER native = 0;
    SQLSMALLINT length = 0;
    SQLGetDiagRec(kind, handle, 1, (SQLCHAR *)sqlstate, &native, (SQLCHAR *)message, sizeof message,
                  &length);
    restore_sqlstate(sqlstate, native, message);
    return il_fail_as_driver(cx, sqlstate, native, essence(message), sql);
}
