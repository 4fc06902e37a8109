/* The inspector's files, built into the program. */
#ifndef TL_INSPECTOR_ASSETS_H
#define TL_INSPECTOR_ASSETS_H

#include <stddef.h>

typedef struct tl_asset {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
} tl_asset;

/* NULL if there is no such file. "/" is the page. */
const tl_asset *tl_inspector_asset(const char *path);

#endif
