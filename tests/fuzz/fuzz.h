/* What the fuzz targets share. A target is one file that defines LLVMFuzzerTestOneInput, and aborts
 * when a REQUIRE fails. */
#pragma once

#include "base/base.h"
#include <tripline/formats.h>
#include <tripline/tripline.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(holds) ((holds) ? (void)0 : fuzz_fail(#holds, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* A refusal names its cause, in UTF-8 and on one line. */
void fuzz_check_message(const char *message);

/* MessagePack that is written, read and written again is the same, and its JSON can be read. */
void fuzz_check_writing(tl_arena *arena, const tl_value *value);

/* Reads one command or a list of them, as each role. True if any is good. */
bool fuzz_check_commands(tl_arena *arena, const tl_value *packet);

/* The bytes are a level and, after a separator, the world to `merge` with or any file it names. */
void fuzz_import(const char *path, bool merge, const uint8_t *bytes, size_t size);

tl_world *fuzz_create_world(void); /* from stage.yaml */
tl_status fuzz_load_world(const tl_value *saved, tl_world **out, tl_error *err);
void fuzz_play(tl_world *world, const uint8_t *bytes,
               size_t size); /* the bytes choose commands and steps */
void fuzz_submit(tl_world *world, const tl_value *command, const tl_sender *sender);
void fuzz_step(tl_world *world, tl_arena *arena); /* and checks the events */
void fuzz_finish(tl_world *world,
                 tl_arena *arena); /* steps, takes a snapshot, and destroys the world */
