/* Reading UTF-8 one character at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The size of the first character of `size` > 0 bytes, or 0 if they do not start with one. */
size_t tl_utf8_decode(const char *text, size_t size, uint32_t *code);
