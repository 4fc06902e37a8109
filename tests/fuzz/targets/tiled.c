/* A Tiled map, and its template or tileset. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import("level.tmx", false, bytes, size);
    return 0;
}
