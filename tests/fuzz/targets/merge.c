/* A level, and the world that it is merged into. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import("level", true, bytes, size);
    return 0;
}
