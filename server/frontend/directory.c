#include "frontend/directory.h"

#include "common/clock.h"

void tl_directory_init(tl_directory *directory, const tl_config *config, struct tl_storage *data)
{
    *directory =
        (tl_directory){.config = config, .loads = TL_NEW(tl_room_worker_load, config->threads)};
    tl_deleted_rooms_init(&directory->deleted, data);
    TL_PUSH(directory->by_number, NULL); /* kept for main, which is listed on its first use */
}

static void strike_out(tl_directory *directory, tl_directory_entry *room)
{
    tl_name_map_remove(&directory->by_name, room->name);
    directory->by_number.items[room->number] = NULL;
    if (room->number != 0)
        TL_PUSH(directory->free_numbers, room->number);
    directory->loads[room->runner].rooms--;
    free(room->name);
    free(room);
}

void tl_directory_release(tl_directory *directory)
{
    for (size_t i = 0; i < directory->by_number.count; i++)
        if (directory->by_number.items[i])
            strike_out(directory, directory->by_number.items[i]);
    tl_name_map_release(&directory->by_name);
    tl_deleted_rooms_release(&directory->deleted);
    free(directory->by_number.items);
    free(directory->free_numbers.items);
    free(directory->loads);
}

/* A new room's size is unknown, so each room counts for a few clients more than it has. */
static uint64_t weight_of(tl_room_worker_load load)
{
    return load.population + UINT64_C(10) * load.rooms;
}

static uint32_t least_loaded_runner(const tl_directory *directory)
{
    /* Runner 0 comes last among equals, because it has `main` even while that is not listed. */
    uint32_t best = 0;
    for (uint32_t i = 1; i < directory->config->threads; i++)
        if (weight_of(directory->loads[i]) <= weight_of(directory->loads[best]))
            best = i;
    return best;
}

static uint32_t take_number(tl_directory *directory)
{
    if (directory->free_numbers.count > 0)
        return directory->free_numbers.items[--directory->free_numbers.count];
    TL_PUSH(directory->by_number, NULL);
    return (uint32_t)directory->by_number.count - 1;
}

static tl_directory_entry *list_room(tl_directory *directory, const char *name)
{
    bool is_main = strcmp(name, TL_MAIN_ROOM) == 0;
    if (!is_main && directory->by_name.entries.count >= directory->config->max_rooms)
        return NULL;

    tl_directory_entry *room = TL_NEW(tl_directory_entry, 1);
    room->name = tl_must_alloc(strdup(name));
    if (!is_main) {
        room->number = take_number(directory);
        room->runner = least_loaded_runner(directory);
    }
    directory->by_number.items[room->number] = room;
    tl_name_map_put(&directory->by_name, room->name, room);
    directory->loads[room->runner].rooms++;
    return room;
}

tl_directory_entry *tl_directory_enter(tl_directory *directory, const char *name)
{
    tl_directory_entry *room = tl_name_map_get(&directory->by_name, name);
    if (!room)
        room = list_room(directory, name);
    if (room) {
        tl_deleted_rooms_remove(&directory->deleted, name);
        room->closing = room->deleted = room->hurried = false;
        room->population++;
        directory->loads[room->runner].population++;
    }
    return room;
}

void tl_directory_leave(tl_directory *directory, tl_directory_entry *room, uint64_t now)
{
    directory->loads[room->runner].population--;
    if (--room->population == 0)
        room->emptied_at = now;
}

void tl_directory_expire(tl_directory *directory, uint64_t now,
                         void (*close)(void *context, const tl_directory_entry *room),
                         void *context)
{
    uint64_t linger = tl_duration(directory->config->room_linger);
    for (size_t i = 0; i < directory->by_number.count; i++) {
        tl_directory_entry *room = directory->by_number.items[i];
        if (!room || room->closing || room->population > 0)
            continue;
        if (room->evicted_at ||
            (i != 0 && !room->pinned && (room->hurried || now - room->emptied_at >= linger))) {
            close(context, room);
            room->closing = true;
            room->closings++;
        }
    }
}

void tl_directory_closed(tl_directory *directory, tl_directory_entry *room)
{
    if (--room->closings == 0 && room->closing)
        strike_out(directory, room);
}

void tl_directory_mark_deleted(tl_directory *directory, tl_directory_entry *room)
{
    room->pinned = false;
    room->deleted = room->hurried = true;
    tl_deleted_rooms_add(&directory->deleted, room->name);
}
