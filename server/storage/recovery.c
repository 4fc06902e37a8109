#include "storage/recovery.h"

#include "base/limits.h"
#include "common/log.h"
#include "common/room_clock.h"
#include "storage/history.h"
#include <math.h>

static tl_status list_announced(tl_playback *scratch, const tl_store_entry_ids *segment,
                                tl_value *list, tl_error *err)
{
    tl_store *store = scratch->store;
    tl_arena *arena = scratch->arena;
    tl_status status = TL_OK;
    for (size_t i = 1; i < segment->count && status == TL_OK; i++) {
        tl_store_entry batch = {0};
        status = store->methods->read(store, segment->items[i], TL_READ_EVENTS, &scratch->entry,
                                      &batch, err);
        for (tl_record_reader in = {.rest = batch.events};
             tl_record_has_more(&in) && status == TL_OK;) {
            tl_bytes event = tl_stored_event_read(&in).bytes;
            tl_value value = tl_null();
            status = tl_msgpack_read(arena, event.at, event.size, &value, err);
            tl_list_add(arena, list, tl_value_copy(arena, &value));
        }
    }
    return status;
}

/* A newer build may replay differently. The announced events, which clients were sent, prevail. */
static tl_status restart_as_announced(tl_playback *replayed, const tl_store_entry_ids *segment,
                                      tl_error *err)
{
    tl_playback start = {
        .store = replayed->store, .def = replayed->def, .template_hash = replayed->template_hash};
    tl_playback_open(&start);
    tl_value announced = tl_list();
    tl_status status = tl_playback_play(&start, segment->items[0], err);
    if (status == TL_OK)
        status = list_announced(&start, segment, &announced, err);
    if (status == TL_OK)
        status = tl_world_restart_as_announced(replayed->world, start.world, &announced, err);
    tl_playback_close(&start);
    return status;
}

static tl_status rebuild(tl_recovery *self, const tl_store_entry_ids *segment, const char *room,
                         tl_error *err)
{
    tl_playback *playback = &self->playback;
    tl_status status = TL_OK;
    for (size_t i = 0; i < segment->count && status == TL_OK; i++)
        status = tl_playback_play(playback, segment->items[i], err);
    if (status != TL_OK)
        return status;

    double stored = tl_world_unix_time(playback->world);
    tl_world_set_unix_time(playback->world,
                           tl_room_clock_after_loading(stored, playback->header.clock_lead), NULL);
    if (playback->last_kind == TL_ENTRY_FINAL_CHECKPOINT)
        return TL_OK;

    self->restarted = true;
    if (!playback->has_mismatch)
        return tl_world_restart(playback->world, err);
    tl_log(TL_LOG_WARNING,
           "room %s: this build makes other events of the journal than were announced; "
           "going by those that were",
           tl_quote(room).text);
    return restart_as_announced(playback, segment, err);
}

static tl_recovered_events recovered_events_of(const tl_store_entry *entry, bool keeps_all)
{
    tl_recovered_events batch = {.events.allocator = tl_aborting_allocator, .time = entry->time};
    for (tl_record_reader in = {.rest = entry->events}; tl_record_has_more(&in);) {
        tl_stored_event event = tl_stored_event_read(&in);
        if (!keeps_all && !(TL_DEFAULT_EVENTS & TL_EVENT_BIT(event.kind)))
            event.bytes.size = 0;
        tl_stored_event_write(&batch.events, event);
    }
    return batch;
}

static tl_status read_history(tl_recovery *self, const tl_config *config, bool is_cluster,
                              tl_error *err)
{
    tl_playback *playback = &self->playback;
    tl_store *store = playback->store;
    size_t wanted = playback->header.has_reader ? config->history_bytes : TL_UNREAD_HISTORY_BYTES;
    int64_t history_ms = (int64_t)(config->history * 1000);
    size_t bytes = 0;
    tl_store_entry entry;
    for (tl_store_entry_id id = self->newest; id && bytes < wanted; id = entry.previous) {
        if (store->methods->read(store, id, TL_READ_EVENTS, &playback->entry, &entry, err) != TL_OK)
            return TL_ERR_STORAGE;
        if (id == self->newest)
            self->seconds_closed = fmax(0, (double)(tl_wall_time_ms() - entry.time) / 1000);
        if (id == self->newest && is_cluster) /* other nodes' clocks may differ from ours */
            self->clock = tl_journal_clock_starting_at(entry.time);
        if (!entry.name || tl_journal_clock_now(self->clock) - entry.time > history_ms)
            break;
        if (entry.events.size == 0)
            continue;
        tl_recovered_events batch = recovered_events_of(&entry, playback->header.keeps_all);
        TL_PUSH(self->history, batch);
        bytes += batch.events.size;
    }
    return TL_OK;
}

tl_status tl_recover(tl_store *main_store, const tl_config *config, const tl_world_def *def,
                     int64_t template_hash, const char *room, tl_recovery *out, tl_error *err)
{
    tl_store *store = main_store->methods->open_room_reader
                          ? main_store->methods->open_room_reader(main_store, room)
                          : main_store;
    *out = (tl_recovery){.playback = {.store = store, .def = *def, .template_hash = template_hash},
                         .clock = main_store->clock};
    tl_playback_open(&out->playback);
    tl_store_entry_ids segment = {0};
    tl_status status = tl_store_list_entries(store, room, false, &segment, err);
    if (status == TL_OK && segment.count > 0) {
        out->newest = segment.items[segment.count - 1];
        status = rebuild(out, &segment, room, err);
    }
    free(segment.items);
    if (status == TL_OK && out->playback.header.has_world_override) /* the room keeps a copy */
        status = tl_playback_decode_level(&out->playback, err);
    if (status == TL_OK)
        status = read_history(out, config, store != main_store, err);
    if (store != main_store)
        store->methods->close(store);
    out->playback.store = main_store;
    return status;
}

tl_status tl_recovery_update(tl_recovery *self, const tl_world_def *current, int64_t hash,
                             tl_error *err)
{
    tl_playback *playback = &self->playback;
    if (!playback->world)
        return TL_OK;
    tl_limits limits;
    tl_status status = tl_limits_resolve(current->limits, &limits, err);
    self->has_new_limits = tl_limits_differ(&limits, &playback->header.limits);
    tl_world_set_limits(playback->world, &limits);
    self->reloaded = current->level && playback->level.hash != hash;
    return status == TL_OK && self->reloaded
               ? tl_playback_reload_level(playback, current->level, err)
               : status;
}

void tl_recovery_release(tl_recovery *self)
{
    if (self->playback.store)
        tl_playback_close(&self->playback);
    for (size_t i = 0; i < self->history.count; i++)
        tl_buffer_release(&self->history.items[i].events);
    free(self->history.items);
    *self = (tl_recovery){0};
}
