/* A glTF scene, and its buffer. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import("level.gltf", false, bytes, size);
    return 0;
}
