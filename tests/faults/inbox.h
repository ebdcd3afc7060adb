/* A host that reads a capture's rows itself, and keeps them before it commits. */
#ifndef TESTS_INBOX_H
#define TESTS_INBOX_H

#include "support/fixture.h"

/* Make the fixture's pipeline a reader. */
void inbox_attach(fixture *f);

/* Take that pipeline through its steps. The error goes to last_error. */
incload_status inbox_fetch(fixture *f);

/* Return each id and name that has been kept, once. */
const char *inbox_rows(fixture *f);

#endif
