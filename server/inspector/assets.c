#include "inspector/assets.h"

#include <string.h>

const tl_asset *tl_asset_find(const char *path)
{
    for (const tl_asset *asset = tl_embedded_assets; asset->path; asset++)
        if (strcmp(asset->path, path) == 0)
            return asset;
    return NULL;
}
