/* Turns any bytes into commands for stage.yaml, nearly all of them well formed. */
#pragma once

#include "base/buffer.h"

/* The fuzzer's bytes that have not yet been used for a choice. */
typedef struct fuzz_input {
    const uint8_t *bytes;
    size_t size;
} fuzz_input;

uint32_t fuzz_choose(fuzz_input *input, uint32_t choices); /* 0 once they have run out */

/* Appends one command, as JSON. */
void fuzz_write_command(fuzz_input *input, bool player, tl_buffer *json);
