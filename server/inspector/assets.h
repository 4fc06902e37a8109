/* The inspector's files, built into the program. */
#pragma once

#include <stddef.h>

typedef struct tl_asset {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
} tl_asset;

/* NULL if there is no such file. "/" is the page. */
const tl_asset *tl_inspector_asset(const char *path);
