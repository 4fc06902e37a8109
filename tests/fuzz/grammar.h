/* Turns any bytes into commands for stage.yaml, nearly all of them well formed. */
#pragma once

#include "base/buffer.h"

/* The bytes that have not yet decided anything. */
typedef struct fuzz_dice {
    const uint8_t *bytes;
    size_t size;
} fuzz_dice;

uint32_t fuzz_roll(fuzz_dice *dice, uint32_t sides); /* 0 once they have run out */

/* Appends one command, as JSON. */
void fuzz_write_command(fuzz_dice *dice, bool player, tl_buffer *json);
