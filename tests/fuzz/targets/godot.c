/* What the Godot add-on exports. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import("level.yaml", false, bytes, size);
    return 0;
}
