/* What embed.cmake writes. */
#ifndef TL_INSPECTOR_EMBEDDED_H
#define TL_INSPECTOR_EMBEDDED_H

#include "inspector/assets.h"

extern const tl_asset tl_embedded_assets[]; /* ends with a NULL path */

#endif
