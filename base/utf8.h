/* Decodes UTF-8 one character at a time. There is no shared state. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sets `code` to the first character and returns its size in bytes, or returns 0 if it is not valid
 * UTF-8. `size` must be above 0. */
size_t tl_utf8_decode(const char *text, size_t size, uint32_t *code);
