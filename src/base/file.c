#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void il_record_temporary_file(il_context *cx)
{
    char reason[128];
    il_record(cx, INCLOAD_ERROR_MEMORY, "cannot use a temporary file: %s; make room in TMPDIR",
              strerror_r(errno, reason, sizeof reason));
}

FILE *il_temporary_file(il_context *cx)
{
    const char *folder = secure_getenv("TMPDIR");
    char *path = (char *)il_format(cx, "%s/incload.XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = il_ok(cx) ? mkostemp(path, O_CLOEXEC) : -1;
    FILE *file = descriptor >= 0 && unlink(path) == 0 ? fdopen(descriptor, "w+") : NULL;
    if (!file)
        il_record_temporary_file(cx);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}
