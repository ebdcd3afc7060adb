#include "tellers.h"

#include "administration.h"
#include "processes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TELLERS = 4, SLOW_TELLERS = 2, CUSTOMERS = 6, IDS_EACH = 1000, COMMITS_BETWEEN_LOADS = 12 };

/* Shared between the processes. */
typedef struct board {
    atomic_bool open;
    atomic_bool closing;
    atomic_bool outlasted;
    atomic_uint loads;
    atomic_uint commits;
} board;

struct tellers {
    board *board;
    bool has_one_writer;
    pid_t manager;
    pid_t processes[TELLERS];
};

/* A customer has an account and a deposit, under one id. It alternates between two numbers. */
typedef struct customer {
    bool present;
    unsigned id;
    unsigned saved;
} customer;

typedef struct ledger {
    customer customers[CUSTOMERS];
} ledger;

/* Tellers have their own ids and lock one shared row at a time, so they never deadlock. */
typedef struct teller {
    const tellers *staff;
    database *db;
    unsigned number;
    unsigned seed;
    ledger ledger;
} teller;

static unsigned pick(teller *t, unsigned count)
{
    return (unsigned)rand_r(&t->seed) / 8 % count;
}

static unsigned shared_account(unsigned number)
{
    return (number + 1) * IDS_EACH;
}

static void update(teller *t, const char *table, unsigned id, const char *assignments)
{
    database_run(t->db, text_format("UPDATE %s SET %s, version = version + 1,"
                                    " stamp = CURRENT_TIMESTAMP WHERE id = %u",
                                    table, assignments, id));
}

static void pay(teller *t, const char *table, unsigned id, long amount)
{
    update(t, table, id, text_format("balance = balance + %ld", amount));
}

static void admit(teller *t, customer *c, unsigned till)
{
    *c = (customer){.present = true, .id = c->id, .saved = 1 + pick(t, 50)};
    pay(t, "accounts", till, -(long)c->saved);
    database_run(t->db,
                 text_format("INSERT INTO accounts VALUES (%u, 0, 0, CURRENT_TIMESTAMP);\n"
                             "INSERT INTO deposits VALUES (%u, %u, 0, CURRENT_TIMESTAMP, %u)",
                             c->id, c->id, c->saved, c->id));
}

static void dismiss(teller *t, customer *c, unsigned till)
{
    database_run_with(t->db,
                      "DELETE FROM deposits WHERE id = #;\nDELETE FROM accounts WHERE id = #",
                      text_format("%u", c->id));
    pay(t, "accounts", till, c->saved);
    c->present = false;
}

static void renumber(teller *t, customer *c)
{
    unsigned id = c->id ^ 1U;
    update(t, "accounts", c->id, text_format("id = %u", id));
    update(t, "deposits", c->id, text_format("id = %u, account = %u", id, id));
    c->id = id;
}

static void transfer(teller *t, customer *c, unsigned till)
{
    unsigned amount = 1 + pick(t, 50);
    pay(t, "deposits", c->id, amount);
    pay(t, "accounts", till, -(long)amount);
    c->saved += amount;
}

static void serve_a_customer(teller *t, unsigned till)
{
    customer *c = &t->ledger.customers[pick(t, CUSTOMERS)];
    unsigned wish = pick(t, 4);
    if (!c->present) {
        admit(t, c, till);
    } else if (wish == 0) {
        dismiss(t, c, till);
    } else if (wish == 1) {
        renumber(t, c);
    } else {
        transfer(t, c, till);
    }
}

static void serve_and_take_it_back(teller *t, unsigned till)
{
    ledger before = t->ledger;
    database_run(t->db, "SAVEPOINT doubt");
    serve_a_customer(t, till);
    database_run(t->db, "ROLLBACK TO SAVEPOINT doubt");
    t->ledger = before;
}

static bool at_work(const tellers *staff)
{
    return !staff->board->closing && getppid() == staff->manager;
}

/* Installing a capture waits for open transactions, and so does any write to SQLite. */
static void linger(const tellers *staff)
{
    unsigned start = staff->board->loads;
    pause_for(5);
    if (start == 0 || staff->has_one_writer) {
        return;
    }
    while (staff->board->loads < start + 2 && at_work(staff)) {
        pause_for(2);
    }
    staff->board->outlasted = true;
}

static void transact(teller *t)
{
    bool lingers = t->number < SLOW_TELLERS && pick(t, 5) == 0;
    unsigned till = lingers ? shared_account(t->number) + 1 : shared_account(pick(t, TELLERS));
    ledger before = t->ledger;
    database_run(t->db, t->staff->has_one_writer ? "BEGIN IMMEDIATE" : "BEGIN");
    serve_a_customer(t, till);
    if (lingers) {
        linger(t->staff);
    }
    if (pick(t, 6) == 0) {
        serve_and_take_it_back(t, till);
    }
    serve_a_customer(t, till);
    if (pick(t, 6) == 0) {
        database_run(t->db, "ROLLBACK");
        t->ledger = before;
    } else {
        database_run(t->db, "COMMIT");
        t->staff->board->commits++;
    }
}

static _Noreturn void work(teller t)
{
    while (!t.staff->board->open && at_work(t.staff)) {
        pause_for(1);
    }
    t.db = database_join(t.db);
    if (t.db->engine == &mysql) { /* Else a gap lock on a change table can outlast a statement. */
        database_run(t.db, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }
    for (unsigned i = 0; i < CUSTOMERS; i++) {
        t.ledger.customers[i].id = shared_account(t.number) + 2 * (i + 1);
    }
    while (at_work(t.staff)) {
        transact(&t);
        pause_for(4 + pick(&t, 8));
    }
    _exit(EXIT_SUCCESS);
}

static void found_the_bank(database *db)
{
    database_run(db, "CREATE TABLE accounts (" ACCOUNT_COLUMNS
                     ");\n"
                     "CREATE TABLE deposits (" DEPOSIT_COLUMNS ")");
    for (unsigned i = 0; i < TELLERS; i++) {
        database_run_with(
            db,
            "INSERT INTO accounts VALUES (#, 1000, 0, '@now'), (# + 1, 500, 0, '@now');\n"
            "INSERT INTO deposits VALUES (#, 500, 0, '@now', #)",
            text_format("%u", shared_account(i)));
    }
}

static board *share_a_board(void)
{
    int file = open(temporary_path("board"), O_RDWR | O_CREAT, 0600);
    EXPECT(file >= 0 && ftruncate(file, sizeof(board)) == 0);
    board *shared = mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    EXPECT(close(file) == 0 && shared != MAP_FAILED);
    return shared;
}

static void send_home(void *object)
{
    tellers *staff = object;
    for (size_t i = 0; i < TELLERS; i++) {
        if (staff->processes[i] > 0) {
            kill(staff->processes[i], SIGKILL);
            waitpid(staff->processes[i], NULL, 0);
        }
    }
    munmap(staff->board, sizeof(board));
}

tellers *tellers_start(database *db, unsigned seed)
{
    found_the_bank(db);
    tellers *staff = allocate(sizeof *staff);
    *staff = (tellers){share_a_board(), db->engine == &sqlite, getpid(), {0}};
    defer(send_home, staff);
    for (unsigned i = 0; i < TELLERS; i++) {
        staff->processes[i] = process_fork();
        if (staff->processes[i] == 0) {
            work((teller){.staff = staff, .db = db, .number = i, .seed = seed * TELLERS + i});
        }
    }
    /* Not before the forks: SQLite then holds a lock, which a child would take for its own. */
    database_allow_writes_during_reads(db);
    staff->board->open = true;
    return staff;
}

static void expect_all_at_work(tellers *staff)
{
    for (size_t i = 0; i < TELLERS; i++) {
        if (waitpid(staff->processes[i], NULL, WNOHANG) != 0) {
            staff->processes[i] = 0;
            fail("teller %zu gave up", i);
        }
    }
}

void tellers_carry_on(tellers *staff)
{
    staff->board->loads++;
    unsigned enough = staff->board->commits + COMMITS_BETWEEN_LOADS;
    while (staff->board->commits < enough) {
        expect_all_at_work(staff);
        pause_for(2);
    }
}

bool tellers_outlasted_a_load(const tellers *staff)
{
    return staff->has_one_writer || staff->board->outlasted;
}

void tellers_stop(tellers *staff)
{
    staff->board->closing = true;
    for (size_t i = 0; i < TELLERS; i++) {
        int status = process_wait(staff->processes[i]);
        staff->processes[i] = 0;
        EXPECT(status == 0);
    }
}
