/* Temporary files, for what would not fit the bound on memory. */
#ifndef IL_BASE_FILE_H
#define IL_BASE_FILE_H

#include "base/error.h"

#include <stdio.h>

/* A file that has no name and vanishes when it is closed, in TMPDIR; NULL on failure. */
FILE *il_temporary_file(il_context *cx);
void il_record_temporary_file(il_context *cx);
#define il_fail_temporary_file(cx) (il_record_temporary_file(cx), il_failed())

#endif
