#include "administration.h"

#include "processes.h"
#include "shorthand.h"

#include <sqlext.h>

#include <stdlib.h>
#include <string.h>

/* In a command, =Key stands for that setting of the connection string. */
typedef struct toolbox {
    const char *list_objects;
    const char *drop_triggers; /* A query whose rows are statements to run. */
    const char *add_login;
    const char *role;
    const char *password_variable;
    const char *client;
    const char *dump;
} toolbox;

static const toolbox sqlite_tools = {
    .list_objects = "SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'",
    .drop_triggers =
        "SELECT 'DROP TRIGGER \"' || name || '\"' FROM sqlite_master WHERE type = 'trigger'",
    .client = "sqlite3 -bail -init /dev/null =Database",
};

static const toolbox postgres_tools = {
    .list_objects =
        "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"
        " UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace"
        " UNION ALL SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"
        " UNION ALL SELECT evtname FROM pg_event_trigger"
        " UNION ALL SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_'"
        " UNION ALL SELECT pubname FROM pg_publication"
        " UNION ALL SELECT slot_name FROM pg_replication_slots",
    .drop_triggers =
        "SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)"
        " FROM pg_trigger WHERE NOT tgisinternal",
    .add_login =
        "DO $$ BEGIN CREATE ROLE # LOGIN PASSWORD '#';"
        " EXCEPTION WHEN duplicate_object THEN NULL; END $$;\n"
        "GRANT USAGE ON SCHEMA public TO #",
    .role = "#",
    .password_variable = "PGPASSWORD",
    .client = "psql -X -v ON_ERROR_STOP=1 -h =Server -p =Port -U =Uid =Database",
    .dump = "pg_dump --clean --if-exists -h =Server -p =Port -U =Uid =Database",
};

static const toolbox mariadb_tools = {
    .list_objects =
        "SELECT table_name FROM information_schema.tables WHERE table_schema = database()"
        " UNION ALL SELECT trigger_name FROM information_schema.triggers"
        " WHERE trigger_schema = database()"
        " UNION ALL SELECT routine_name FROM information_schema.routines"
        " WHERE routine_schema = database()"
        " UNION ALL SELECT index_name FROM information_schema.statistics"
        " WHERE table_schema = database() AND table_name = 'items'",
    .drop_triggers =
        "SELECT 'DROP TRIGGER \"' || trigger_name || '\"' FROM information_schema.triggers"
        " WHERE trigger_schema = database()",
    .add_login = "DROP USER IF EXISTS #;\nCREATE USER # IDENTIFIED BY '#'",
    .role = "#@%",
    .password_variable = "MYSQL_PWD",
    .client = "mariadb --no-defaults -h =Server -P =Port -u =Uid =Database",
    .dump = "mariadb-dump --no-defaults --routines -h =Server -P =Port -u =Uid =Database",
};

static const toolbox *tools_of(const database *db)
{
    if (db->engine == &sqlite) {
        return &sqlite_tools;
    }
    return db->engine == &postgres ? &postgres_tools : &mariadb_tools;
}

const char *database_refusal(database *db, const char *statement)
{
    SQLHSTMT handle = NULL;
    EXPECT(SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, db->handle, &handle)));
    SQLRETURN code = SQLExecDirect(handle, (SQLCHAR *)expand(db, statement), SQL_NTS);
    SQLCHAR *message = allocate(SQL_MAX_MESSAGE_LENGTH);
    SQLGetDiagField(SQL_HANDLE_STMT, handle, 1, SQL_DIAG_MESSAGE_TEXT, message,
                    SQL_MAX_MESSAGE_LENGTH, NULL);
    SQLFreeHandle(SQL_HANDLE_STMT, handle);
    if (code != SQL_ERROR) {
        fail("the database should have refused: %s", statement);
    }
    return (const char *)message;
}

list database_list_objects(database *db)
{
    list names = database_query(db, tools_of(db)->list_objects).cells;
    list_sort(&names);
    return names;
}

void database_drop_triggers(database *db)
{
    list statements = database_query(db, tools_of(db)->drop_triggers).cells;
    EXPECT(statements.count > 0);
    database_run(db, list_join(statements, ";\n"));
}

void database_allow_writes_during_reads(database *db)
{
    if (db->engine == &sqlite) {
        database_run(db, "PRAGMA journal_mode = WAL");
    }
}

/* The backend of a killed process can hold its slot for a moment longer. */
static void drop_slots(void *db)
{
    database_run(db,
                 "ROLLBACK;\n"
                 "SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots"
                 " WHERE active AND database = current_database();\n"
                 "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                 " WHERE database = current_database();\n"
                 "DO $$ DECLARE p name; BEGIN FOR p IN SELECT pubname FROM pg_publication"
                 " LOOP EXECUTE format('DROP PUBLICATION %I', p); END LOOP; END $$");
}

void database_keep_free_of_slots(database *db)
{
    if (db->engine == &postgres) {
        drop_slots(db);
        defer(drop_slots, db);
    }
}

database *database_add_login(database *db, const char *login, const char *rights)
{
    database_run_with(db, tools_of(db)->add_login, login);
    database_run(db, text_format("GRANT %s ON items TO %s", rights, login));
    database *added = allocate(sizeof *added);
    *added = (database){
        .engine = db->engine,
        .name = db->name,
        .connection = text_format("%s;Uid=%s;Pwd=%s", db->connection, login, login),
    };
    return added;
}

const char *database_role_of(const database *db, const char *login)
{
    return text_replace(tools_of(db)->role, "#", login);
}

static const char *setting_of(const database *db, const char *key)
{
    list pieces = text_split(db->connection, text_format(";%s=", key));
    EXPECT(pieces.count > 1);
    const char *last = pieces.items[pieces.count - 1];
    return text_copy(last, strcspn(last, ";"));
}

static const char *run_tool(const database *db, const char *command, const char *input)
{
    list words = text_split(command, " ");
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i][0] == '=') {
            words.items[i] = setting_of(db, words.items[i] + 1);
        }
    }
    const char *variable = tools_of(db)->password_variable;
    EXPECT(!variable || setenv(variable, setting_of(db, "Pwd"), 1) == 0);
    const char *output = process_run(words, input);
    EXPECT(!variable || unsetenv(variable) == 0);
    return output;
}

void database_run_script(const database *db, const char *script)
{
    run_tool(db, tools_of(db)->client, script);
}

const char *database_back_up(const database *db)
{
    if (tools_of(db)->dump) {
        return run_tool(db, tools_of(db)->dump, "");
    }
    const char *path = temporary_path("backup");
    database_run_script(db, text_format(".backup '%s'\n", path));
    return text_format(".restore '%s'\n", path);
}
