/* Four processes that move money within a bank, whose total never changes.
 *
 * They open, close and renumber `accounts` and their `deposits`, and roll some of that back. Each
 * change of a row raises its version by one. The rows whose id is a multiple of 1000 stay, and
 * every teller writes to those accounts.
 */
#ifndef TESTS_TELLERS_H
#define TESTS_TELLERS_H

#include "database.h"

#define BANK_TOTAL "8000"
#define ACCOUNT_COLUMNS "id INTEGER PRIMARY KEY, balance INTEGER, version INTEGER, stamp @STAMP"
#define DEPOSIT_COLUMNS ACCOUNT_COLUMNS ", account INTEGER"

typedef struct tellers tellers;

/* Make the two tables, and set the tellers to work. */
tellers *tellers_start(database *db, unsigned seed);

/* Say that a load has ended, and wait until more has been committed. */
void tellers_carry_on(tellers *staff);

/* Say whether a transaction has stayed open through a whole load, where the engine allows that. */
bool tellers_outlasted_a_load(const tellers *staff);

/* Let them finish, and fail if the database refused anything that they did. */
void tellers_stop(tellers *staff);

#endif
