/* tripline replay: runs a data folder's journal through the simulation again, prints the events,
 * and reports where they differ from the stored ones. */
#include "cli/subcommands.h"

#include "cmdline/cli.h"
#include "storage/playback.h"
#include "storage/sqlite/sqlite_store.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define PROGRAM "tripline replay"

typedef struct replay {
    tl_store *store;
    tl_strings rooms;
    const char *room;
    tl_arena *arena;
    tl_buffer line;
    int write_failure; /* an errno */
    bool failed;
} replay;

static void print_line(replay *self, FILE *stream, const tl_value *value)
{
    tl_buffer_clear(&self->line);
    tl_json_write(&self->line, value);
    tl_buffer_append_byte(&self->line, '\n');
    if (fwrite(self->line.bytes, 1, self->line.size, stream) < self->line.size && stream == stdout)
        self->write_failure = errno;
    tl_arena_reset(self->arena);
}

static void on_event(void *context, const tl_event *event)
{
    replay *self = context;
    tl_value value = tl_event_to_value(self->arena, event);
    print_line(self, stdout, &value);
}

static void print_mismatch_side(replay *self, const char *label, tl_bytes event)
{
    (void)fprintf(stderr, "  %-9s ", label);
    tl_value value;
    if (event.size > 0 && tl_msgpack_read(self->arena, event.at, event.size, &value, NULL) == TL_OK)
        print_line(self, stderr, &value);
    else
        (void)fputs("nothing more\n", stderr);
}

static void on_mismatch(void *context, uint64_t tick, tl_bytes stored, tl_bytes replayed)
{
    replay *self = context;
    self->failed = true;
    (void)fprintf(stderr, PROGRAM ": room %s differs at tick %" PRIu64 "\n",
                  tl_quote(self->room).text, tick);
    print_mismatch_side(self, "stored:", stored);
    print_mismatch_side(self, "replayed:", replayed);
}

static void replay_room(replay *self)
{
    tl_playback playback = {
        .store = self->store, .on_event = on_event, .on_mismatch = on_mismatch, .context = self};
    tl_playback_open(&playback);
    tl_store_entry_ids entries = {0};
    tl_error why;
    tl_status status = tl_store_list_entries(self->store, self->room, true, &entries, &why);
    if (status == TL_OK && entries.count == 0)
        status = tl_fail(&why, TL_ERR_STORAGE, "no room of this name is stored");
    for (size_t i = 0; i < entries.count && status == TL_OK && !self->write_failure; i++)
        status = tl_playback_play(&playback, entries.items[i], &why);
    if (status != TL_OK) {
        (void)fprintf(stderr, PROGRAM ": room %s: %s\n", tl_quote(self->room).text, why.message);
        self->failed = true;
    }
    free(entries.items);
    tl_playback_close(&playback);
}

static void replay_rooms(replay *self)
{
    for (size_t i = 0; i < self->rooms.count && !self->write_failure; i++) {
        self->room = self->rooms.items[i];
        if (self->rooms.count > 1)
            (void)fprintf(stderr, "room %s\n", tl_quote(self->room).text);
        replay_room(self);
        if (fflush(stdout) != 0)
            self->write_failure = errno;
    }
    if (self->write_failure)
        (void)fprintf(stderr, PROGRAM ": cannot write the events: %s\n",
                      strerror(self->write_failure));
}

static int replay_folder(const char *folder, const char *room)
{
    replay self = {.line.allocator = tl_aborting_allocator};
    tl_error why;
    if (tl_sqlite_store_open(folder, TL_STORE_READ_ONLY, &self.store, &why) != TL_OK) {
        (void)fprintf(stderr, PROGRAM ": cannot use the data folder %s: %s\n",
                      tl_quote(folder).text, why.message);
        return TL_EXIT_FAILED;
    }
    self.arena = tl_arena_create(&tl_aborting_allocator);
    if (room)
        tl_strings_add(&self.rooms, room);
    else
        self.store->methods->list_rooms(self.store, &self.rooms);
    tl_strings_sort(&self.rooms);
    replay_rooms(&self);

    self.store->methods->close(self.store);
    tl_arena_destroy(self.arena);
    tl_buffer_release(&self.line);
    tl_strings_release(&self.rooms);
    return self.failed || self.write_failure ? TL_EXIT_FAILED : TL_EXIT_OK;
}

int tl_replay_main(int argc, char **argv)
{
    const char *folder = NULL, *room = NULL;
    const tl_operand operand = {.name = "DIR", .doc = "a server's --data", .text = &folder};
    const tl_flag flag = {"room", "ROOM", "only this room; otherwise one after another",
                          .text = &room};
    const tl_cli cli = {
        .program = PROGRAM,
        .summary = "Runs a stored journal again, and prints its events and replies as JSON Lines.\n"
                   "The exit status is 1 if the events differ from those that were stored.",
        .operands = &operand,
        .operand_count = 1,
        .flags = &flag,
        .flag_count = 1};
    int exit_status;
    return tl_cli_parse(&cli, argc, argv, &exit_status) ? replay_folder(folder, room) : exit_status;
}
