/* Declares the table of files that the build generates with embed.cmake. */
#pragma once

#include "inspector/assets.h"

extern const tl_asset tl_embedded_assets[]; /* ends with a NULL path */
