#include "storage/playback.h"

#include "base/limits.h"
#include "common/packets.h"
#include "host/template_api.h"
#include <inttypes.h>

static void release_level(tl_stored_level *level)
{
    tl_world_template_destroy(level->world_template);
    tl_buffer_release(&level->bytes);
    tl_arena_destroy(level->arena);
    *level = (tl_stored_level){0};
}

void tl_playback_open(tl_playback *self)
{
    self->arena = tl_arena_create(&tl_aborting_allocator);
    self->entry.allocator = self->replayed_event.allocator = tl_aborting_allocator;
}

void tl_playback_close(tl_playback *self)
{
    tl_world_destroy(self->world);
    release_level(&self->level);
    tl_arena_destroy(self->arena);
    tl_buffer_release(&self->entry);
    tl_buffer_release(&self->replayed_event);
    free(self->movers.items);
}

tl_status tl_store_list_entries(tl_store *store, const char *room, bool all,
                                tl_store_entry_ids *out, tl_error *err)
{
    tl_buffer memory = {.allocator = tl_aborting_allocator};
    tl_status status = TL_OK;
    tl_store_entry entry;
    for (tl_store_entry_id id = store->methods->newest(store, room); id; id = entry.previous) {
        status = store->methods->read(store, id, TL_READ_HEADER, &memory, &entry, err);
        if (status != TL_OK || !entry.name)
            break;
        TL_PUSH(*out, id);
        if (!all && entry.kind != TL_ENTRY_BATCH)
            break;
    }
    tl_buffer_release(&memory);
    for (size_t first = 0, end = out->count; first + 1 < end; first++, end--) {
        tl_store_entry_id swapped = out->items[first];
        out->items[first] = out->items[end - 1];
        out->items[end - 1] = swapped;
    }
    return status;
}

static tl_status unreadable(tl_error *err)
{
    return tl_fail(err, TL_ERR_STORAGE, "it is not in the format that this version writes");
}

static tl_status read_level(tl_store *store, int64_t hash, tl_stored_level *out, tl_error *err)
{
    *out = (tl_stored_level){.hash = hash,
                             .bytes.allocator = tl_aborting_allocator,
                             .arena = tl_arena_create(&tl_aborting_allocator)};
    return store->methods->read_level(store, hash, &out->bytes, err);
}

static tl_status decode_level(tl_stored_level *level, tl_error *err)
{
    if (level->value.kind != TL_NULL)
        return TL_OK;
    tl_record_reader in = {.rest = tl_bytes_of(&level->bytes)};
    level->value = tl_record_read_value(&in, level->arena);
    return in.failed ? unreadable(err) : TL_OK;
}

tl_status tl_playback_decode_level(tl_playback *self, tl_error *err)
{
    return decode_level(&self->level, err);
}

/* An older level gets a template too, or it would count towards the room's memory limit. */
static tl_status ensure_template(tl_playback *self, const tl_limits *limits, tl_error *err)
{
    tl_stored_level *level = &self->level;
    if (!level->world_template && level->hash == self->template_hash)
        level->world_template = tl_world_template_retain(self->def.world_template);
    if (level->world_template)
        return TL_OK;
    tl_world_template_def def = {&level->value, .allocator = self->def.allocator, .limits = limits};
    tl_status status = decode_level(level, err);
    return status == TL_OK ? tl_world_template_create(&def, &level->world_template, err) : status;
}

static tl_status load_checkpoint(tl_playback *self, const tl_store_entry *checkpoint, tl_error *err)
{
    tl_world_destroy(self->world);
    self->world = NULL;
    self->has_mismatch = false;
    self->movers.count = 0;
    if (!self->level.arena || self->level.hash != checkpoint->level_hash) {
        release_level(&self->level);
        if (read_level(self->store, checkpoint->level_hash, &self->level, err) != TL_OK)
            return TL_ERR_STORAGE;
    }
    tl_value saved;
    if (!tl_checkpoint_read(checkpoint->body, self->arena, &self->header, &saved))
        return unreadable(err);

    /* The saved world may exceed its own limits, if they were lowered while it ran. */
    tl_limits limits = tl_highest_limits;
    limits.memory_mib = self->def.limits ? self->def.limits->memory_mib : 0;
    tl_status status = ensure_template(self, &limits, err);
    if (status != TL_OK)
        return status;
    tl_world_def def = self->def;
    def.limits = &limits;
    def.host_checks_speed = true; /* the journal has the outcome of each check */
    def.world_template = self->level.world_template;
    def.saved = &saved;
    status = tl_world_create(&def, &self->world, err);
    if (status == TL_OK)
        tl_world_set_limits(self->world, &self->header.limits);
    return status;
}

/* Either side may be missing: `stored` may be empty, and `event` may be NULL. */
static void compare_event(tl_playback *self, tl_bytes stored, const tl_event *event)
{
    if (self->has_mismatch)
        return;
    tl_buffer_clear(&self->replayed_event);
    if (event)
        tl_event_write(&self->replayed_event, event, self->arena);
    tl_bytes replayed = tl_bytes_of(&self->replayed_event);
    self->has_mismatch = stored.size != replayed.size ||
                         (stored.size > 0 && memcmp(stored.at, replayed.at, stored.size) != 0);
    if (self->has_mismatch && self->on_mismatch)
        self->on_mismatch(self->context, tl_world_tick(self->world), stored, replayed);
}

static tl_status play_tick(tl_playback *self, uint64_t stored_count, tl_record_reader *stored,
                           tl_error *err)
{
    if (tl_world_step(self->world) != TL_OK)
        return tl_fail(err, TL_ERR_MEMORY, "memory ran out");
    uint64_t count = 0;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(self->world, i)); i++) {
        if (self->on_event)
            self->on_event(self->context, event);
        if (event->seq)
            compare_event(
                self, count++ < stored_count ? tl_stored_event_read(stored).bytes : (tl_bytes){0},
                event);
    }
    for (; count < stored_count && !stored->failed; count++)
        compare_event(self, tl_stored_event_read(stored).bytes, NULL);
    return TL_OK;
}

static void play_command(tl_playback *self, uint64_t id, tl_record_reader *in)
{
    tl_value player = tl_record_read_value(in, self->arena);
    tl_sender sender = {
        .id = id, .player = tl_as_text(&player), .observer = tl_record_read_varint(in)};
    tl_value command = tl_record_read_value(in, self->arena);
    tl_world_submit(self->world, &command, &sender, NULL);
}

static void play_move(tl_playback *self, unsigned flags, uint64_t mover, tl_record_reader *in)
{
    double numbers[4] = {0};
    for (int i = 0; i < (flags & TL_MOVE_HAS_YAW ? 4 : 3); i++)
        numbers[i] =
            flags & TL_MOVE_USES_FLOATS ? tl_record_read_float(in) : tl_record_read_double(in);
    if (mover < self->movers.count)
        tl_world_move_player(self->world, self->movers.items[mover],
                             (tl_vec3){numbers[0], numbers[1], numbers[2]},
                             flags & TL_MOVE_HAS_YAW ? &numbers[3] : NULL, NULL);
}

tl_status tl_playback_reload_level(tl_playback *self, const tl_value *level, tl_error *err)
{
    tl_revision *revision = NULL;
    tl_revision_def def = {
        .before = &self->level.value, .after = level, .limits = &tl_highest_limits};
    tl_status status = decode_level(&self->level, err);
    if (status == TL_OK)
        status = tl_revision_create(&def, &revision, err);
    if (status == TL_OK) {
        self->reload_counts = tl_revision_count(revision);
        status = tl_world_reload(self->world, revision, err);
        tl_revision_destroy(revision);
    }
    return status;
}

static tl_status play_reload(tl_playback *self, int64_t hash, tl_error *err)
{
    tl_stored_level level;
    tl_status status = read_level(self->store, hash, &level, err);
    if (status == TL_OK)
        status = decode_level(&level, err);
    if (status == TL_OK)
        status = tl_playback_reload_level(self, &level.value, err);
    release_level(&self->level);
    self->level = level;
    return status;
}

static tl_status change_limits(tl_playback *self, tl_record_reader *in, tl_error *err)
{
    tl_value stored = tl_record_read_value(in, self->arena);
    if (!tl_limits_from_value(&stored, &self->header.limits))
        return unreadable(err);
    tl_world_set_limits(self->world, &self->header.limits);
    return TL_OK;
}

static tl_status play_record(tl_playback *self, tl_record_reader *in, tl_record_reader *events,
                             tl_error *err)
{
    unsigned record = tl_record_read_byte(in);
    uint64_t number = tl_record_read_varint(in);
    switch (record) {
    case TL_RECORD_TICK:
        return play_tick(self, number, events, err);
    case TL_RECORD_SKIP:
        if (number > TL_MAX_TICK || number + tl_world_tick(self->world) > TL_MAX_TICK)
            return unreadable(err);
        tl_world_skip(self->world, number);
        return TL_OK;
    case TL_RECORD_TIME:
        self->header.clock_lead = tl_record_read_varint(in);
        return tl_world_set_unix_time(self->world, (double)number / 1000, err);
    case TL_RECORD_COMMAND:
        play_command(self, number, in);
        return TL_OK;
    case TL_RECORD_JOIN: {
        tl_value fields = tl_record_read_value(in, self->arena);
        tl_world_join(self->world, &fields, number, NULL);
        return TL_OK;
    }
    case TL_RECORD_START:
        tl_world_use_spawn_point(self->world, tl_record_read_text(in));
        return TL_OK;
    case TL_RECORD_DISCONNECT:
        tl_world_disconnect(self->world, number);
        return TL_OK;
    case TL_RECORD_RESTART:
        return tl_world_restart(self->world, err);
    case TL_RECORD_RELOAD:
        return play_reload(self, (int64_t)number, err);
    case TL_RECORD_LIMITS:
        return change_limits(self, in, err);
    case TL_RECORD_MOVER_NAME:
        TL_PUSH(self->movers, tl_world_find(self->world, tl_record_read_text(in)));
        return TL_OK;
    default:
        if ((record & ~TL_MOVE_FLAGS) != TL_RECORD_MOVE)
            return unreadable(err);
        play_move(self, record, number, in);
        return TL_OK;
    }
}

static tl_status play_batch(tl_playback *self, const tl_store_entry *batch, tl_error *err)
{
    tl_record_reader records = {.rest = batch->body}, events = {.rest = batch->events};
    tl_status status = self->world ? TL_OK : unreadable(err);
    while (status == TL_OK && tl_record_has_more(&records)) {
        tl_arena_reset(self->arena);
        status = play_record(self, &records, &events, err);
    }
    if (status == TL_OK && (records.failed || events.failed || tl_record_has_more(&events)))
        return unreadable(err);
    return status;
}

tl_status tl_playback_play(tl_playback *self, tl_store_entry_id id, tl_error *err)
{
    tl_store_entry entry;
    tl_error why;
    tl_status status =
        self->store->methods->read(self->store, id, TL_READ_ALL, &self->entry, &entry, &why);
    if (status == TL_OK && !entry.name)
        status = tl_fail(&why, TL_ERR_STORAGE, "it is missing");
    if (status == TL_OK) {
        tl_arena_reset(self->arena);
        self->last_kind = entry.kind;
        status = entry.kind == TL_ENTRY_BATCH ? play_batch(self, &entry, &why)
                                              : load_checkpoint(self, &entry, &why);
    }
    if (status == TL_OK)
        return TL_OK;
    return tl_fail(err, status == TL_ERR_MEMORY ? status : TL_ERR_STORAGE,
                   "entry %" PRId64 " cannot be used: %s", id, why.message);
}
