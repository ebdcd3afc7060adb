/* Bringing one value into a type that it may not fit. Nothing is ever rounded or cut. */
#ifndef IL_BASE_CONVERT_H
#define IL_BASE_CONVERT_H

#include "base/block.h"

/* Checks a value that is not NULL, and respells it into @p scratch where needed. Returns NULL, or
 * why the value does not fit, as words that follow "the value". */
const char *il_convert(il_value *value, const il_type *from, const il_type *to, il_buffer *scratch);

/* The number of characters; SIZE_MAX if the text is not UTF-8. */
size_t il_count_characters(il_value text);

/* Whether every byte is from 1 to 127. */
bool il_is_plain_ascii(const char *text, size_t length);

/* The length, or a little less, at which a longer text can be cut between two characters. */
size_t il_cut_length(const char *text, size_t length);

/* Reads true or false in the usual spellings. */
bool il_bool_parse(bool *truth, const char *text);

/* The same check for a value that the host gave as text. Returns its spelling for @p to; on
 * failure NULL, with a message that calls the value @p what. */
const char *il_convert_setting(il_context *cx, const char *text, const il_type *to,
                               const char *what);

#endif
