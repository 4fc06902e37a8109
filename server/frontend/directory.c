#include "frontend/directory.h"

#include "common/clock.h"

void tl_directory_init(tl_directory *self, const tl_config *config, struct tl_storage *storage)
{
    *self = (tl_directory){.config = config, .loads = TL_NEW(tl_room_worker_load, config->threads)};
    tl_deleted_rooms_init(&self->deleted, storage);
    TL_PUSH(self->by_number, NULL); /* number 0 is reserved for `main` */
}

static void remove_entry(tl_directory *self, tl_directory_entry *room)
{
    tl_name_map_remove(&self->by_name, room->name);
    self->by_number.items[room->number] = NULL;
    if (room->number != 0)
        TL_PUSH(self->free_numbers, room->number);
    self->loads[room->worker].rooms--;
    free(room->name);
    free(room);
}

void tl_directory_release(tl_directory *self)
{
    for (size_t i = 0; i < self->by_number.count; i++)
        if (self->by_number.items[i])
            remove_entry(self, self->by_number.items[i]);
    tl_name_map_release(&self->by_name);
    tl_deleted_rooms_release(&self->deleted);
    free(self->by_number.items);
    free(self->free_numbers.items);
    free(self->loads);
}

/* A new room's size is unknown, so each room counts as ten clients more than it has. */
static uint64_t weight_of(tl_room_worker_load load)
{
    return load.users + UINT64_C(10) * load.rooms;
}

static uint32_t least_loaded_worker(const tl_directory *self)
{
    /* Worker 0 loses ties, because it runs `main` even while `main` has no entry. */
    uint32_t best = 0;
    for (uint32_t i = 1; i < self->config->threads; i++)
        if (weight_of(self->loads[i]) <= weight_of(self->loads[best]))
            best = i;
    return best;
}

static uint32_t take_number(tl_directory *self)
{
    if (self->free_numbers.count > 0)
        return self->free_numbers.items[--self->free_numbers.count];
    TL_PUSH(self->by_number, NULL);
    return (uint32_t)self->by_number.count - 1;
}

static tl_directory_entry *add_entry(tl_directory *self, const char *name)
{
    bool is_main = strcmp(name, TL_MAIN_ROOM) == 0;
    if (!is_main && self->by_name.entries.count >= self->config->max_rooms)
        return NULL;

    tl_directory_entry *room = TL_NEW(tl_directory_entry, 1);
    room->name = tl_strdup(name);
    if (!is_main) {
        room->number = take_number(self);
        room->worker = least_loaded_worker(self);
    }
    self->by_number.items[room->number] = room;
    tl_name_map_put(&self->by_name, room->name, room);
    self->loads[room->worker].rooms++;
    return room;
}

tl_directory_entry *tl_directory_enter(tl_directory *self, const char *name)
{
    tl_directory_entry *room = tl_directory_find(self, name);
    if (!room)
        room = add_entry(self, name);
    if (room) {
        tl_name_map_remove(&self->deleted.by_name, name);
        room->closing = room->deleted = room->skips_linger = false;
        room->users++;
        self->loads[room->worker].users++;
    }
    return room;
}

void tl_directory_leave(tl_directory *self, tl_directory_entry *room)
{
    self->loads[room->worker].users--;
    if (--room->users == 0)
        room->emptied_at = tl_now();
}

bool tl_directory_begin_closing(tl_directory *self, tl_directory_entry *room, uint64_t now)
{
    if (room->closing || room->users > 0)
        return false;
    uint64_t linger = room->skips_linger ? 0 : tl_duration(self->config->room_linger);
    bool has_expired = room->number != 0 && !room->pinned && now - room->emptied_at >= linger;
    room->closing = has_expired || room->evicted_at;
    room->pending_closes += room->closing;
    return room->closing;
}

void tl_directory_end_closing(tl_directory *self, tl_directory_entry *room)
{
    if (--room->pending_closes == 0 && room->closing)
        remove_entry(self, room);
}

void tl_directory_mark_deleted(tl_directory *self, tl_directory_entry *room)
{
    room->pinned = false;
    room->deleted = room->skips_linger = true;
    tl_deleted_rooms_add(&self->deleted, room->name);
}
