/* Job: load two tables from one window of whole transactions, and commit them together.
 * Usage: job [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define TEAMS "incload_demo_teams"
#define PLAYERS "incload_demo_players"
#define COPY "_copy"

static incload_db *from, *to;
static incload_error *error;

static void check(incload_status status)
{
    if (status != INCLOAD_OK) {
        fprintf(stderr, "%s\n", incload_error_get_message(error));
        exit(EXIT_FAILURE);
    }
}

static void show(void *label, size_t count, const char *const *names, const char *const *row)
{
    for (size_t i = 0; i < count; i++)
        printf("%s %s=%s", i == 0 ? (char *)label : ",", names[i], row[i] ? row[i] : "NULL");
    putchar('\n');
}

static void make_tables(void)
{
    static const char *const in_source[] = {
        "DROP TABLE IF EXISTS " PLAYERS,
        "DROP TABLE IF EXISTS " TEAMS,
        "CREATE TABLE " TEAMS " (id INT PRIMARY KEY, name VARCHAR(9))",
        "CREATE TABLE " PLAYERS " (id INT PRIMARY KEY, team INT)",
    };
    static const char *const in_target[] = {
        "DROP TABLE IF EXISTS " PLAYERS COPY,
        "DROP TABLE IF EXISTS " TEAMS COPY,
        "CREATE TABLE " TEAMS COPY " (id INT PRIMARY KEY, name VARCHAR(9))",
        "CREATE TABLE " PLAYERS COPY
        " (id INT PRIMARY KEY, team INT,"
        " FOREIGN KEY (team) REFERENCES " TEAMS COPY " (id))",
    };

    for (size_t i = 0; i < sizeof in_source / sizeof *in_source; i++)
        check(incload_db_execute(from, in_source[i], &error));
    for (size_t i = 0; i < sizeof in_target / sizeof *in_target; i++)
        check(incload_db_execute(to, in_target[i], &error));
}

static incload_pipeline *add_table(incload_change_set *set, incload_subscription *subscription,
                                   const char *table, const char *into)
{
    incload_source *source = incload_source_new_table(from, table);
    incload_capture *capture = incload_capture_new_subscription(source, subscription);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, into);

    incload_change_set_add_table(set, source, INCLOAD_VALUES_NEW);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    return pipeline;
}

static void change(const char *statement)
{
    puts(statement);
    check(incload_db_execute(from, statement, &error));
}

static void run_job(incload_pipeline *teams, incload_pipeline *players)
{
    incload_run *job = incload_run_new();

    incload_run_add(job, teams);
    incload_run_add(job, players);
    check(incload_run_complete(job, &error));
    incload_run_free(job);
    check(incload_db_query(to,
                           "SELECT t.name, p.id AS player FROM " TEAMS COPY " t"
                           "  LEFT JOIN " PLAYERS COPY " p ON p.team = t.id ORDER BY 1, 2",
                           show, "  target:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    make_tables();

    incload_change_set *set = incload_change_set_new(from, "demo_league");
    incload_subscription *subscription = incload_subscription_new(set, "warehouse");
    incload_pipeline *teams = add_table(set, subscription, TEAMS, TEAMS COPY);
    incload_pipeline *players = add_table(set, subscription, PLAYERS, PLAYERS COPY);
    check(incload_change_set_publish(set, &error));

    change("INSERT INTO " TEAMS " VALUES (1, 'red')");
    change("INSERT INTO " PLAYERS " VALUES (10, 1), (11, 1)");
    run_job(teams, players);

    /* The foreign key needs the new team before the players move, and the old one until then. */
    change("INSERT INTO " TEAMS " VALUES (2, 'blue')");
    change("UPDATE " PLAYERS " SET team = 2");
    change("DELETE FROM " TEAMS " WHERE id = 1");
    run_job(teams, players);

    /* Only when the set is retired: this removes its triggers, changes and subscriptions. */
    check(incload_change_set_drop(set, &error));

    incload_pipeline_free(players);
    incload_pipeline_free(teams);
    incload_subscription_free(subscription);
    incload_change_set_free(set);
    incload_db_free(to);
    incload_db_free(from);
}
