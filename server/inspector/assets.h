/* The files of the inspector's web page, which are built into the program. They are constant, so
 * any thread may read them. */
#pragma once

#include <stddef.h>

typedef struct tl_asset {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
} tl_asset;

/* Returns NULL if there is no such file. The path "/" is the page itself. */
const tl_asset *tl_inspector_asset(const char *path);
