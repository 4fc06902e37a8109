/* A Quake map. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import("level.map", false, bytes, size);
    return 0;
}
