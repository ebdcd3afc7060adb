/* All that the databases hold, to show that a call has changed none of it. */
#ifndef TESTS_PICTURE_H
#define TESTS_PICTURE_H

#include "fixture.h"

/* Return the objects, columns and rows of source and target, and the places of their slots. */
list take_picture(fixture *f);

void expect_picture(fixture *f, list before);

#endif
