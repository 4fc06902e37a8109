#include "room/limits/last_positions.h"

#include "room/limits/speed.h"

typedef struct tl_trail {
    char name[TL_MAX_NAME + 1];
    bool placed; /* for a world that does not remember its players */
    tl_vec3 pos;
    uint64_t paid_until;
} trail;

void tl_trails_begin(tl_trails *trails, double seconds)
{
    uint64_t now = tl_now(), rested = tl_duration(seconds);
    trails->paid_until = now > rested ? now - rested : 0;
}

void tl_trails_release(tl_trails *trails)
{
    for (size_t i = 0; i < trails->ring.count; i++)
        free(trails->ring.items[i]);
    free(trails->ring.items);
    tl_name_map_release(&trails->by_name);
    *trails = (tl_trails){0};
}

static trail *trail_named(tl_trails *trails, const char *name, size_t limit)
{
    trail *found = tl_name_map_get(&trails->by_name, name);
    if (found)
        return found;
    if (trails->ring.count < limit) {
        found = TL_NEW(trail, 1);
        TL_PUSH(trails->ring, found);
    } else {
        found = trails->ring.items[trails->oldest++ % limit];
        tl_name_map_remove(&trails->by_name, found->name);
        if (found->paid_until > trails->paid_until)
            trails->paid_until = found->paid_until;
    }
    memcpy(found->name, name, strlen(name) + 1);
    tl_name_map_put(&trails->by_name, found->name, found);
    return found;
}

void tl_trail_leave(const tl_player_session *place)
{
    if (!place || !place->leaves_trail)
        return;
    tl_room *room = place->room;
    const tl_config *config = room->venue->config;
    trail *left = trail_named(&room->places.trails, place->account, config->max_clients);
    tl_entity_location last = {0};
    left->placed =
        tl_world_locate(room->world, tl_world_find(room->world, place->name), &last) && last.placed;
    left->pos = last.pos;

    uint64_t gone = place->away_since ? place->away_since : tl_now();
    uint64_t burst = tl_duration(config->speed_burst), rested = gone > burst ? gone - burst : 0;
    left->paid_until = place->pace.paid_until > rested ? place->pace.paid_until : rested;
}

/* All the time that it was away counts, and not only a burst: its game may have gone on. */
static bool could_have_come(tl_speed_limiter *pace, tl_vec3 from, tl_vec3 to, double max_speed)
{
    uint64_t now = tl_now();
    const tl_move_sample stride = {
        .from = from, .to = to, .max_speed = max_speed, .now = now, .due = now, .burst = now};
    return tl_speed_limiter_check(pace, &stride) == TL_SPEED_ALLOWED;
}

static bool find_last_pose(const tl_room *room, const char *account, const trail *left,
                           tl_vec3 *pos, double *yaw)
{
    if (tl_world_settings(room->world)->remember)
        return account && tl_world_remembered_pose(room->world, account, pos, yaw);
    if (left)
        *pos = left->pos;
    return left && left->placed;
}

tl_spawn_plan tl_trail_pick_up(const tl_room *room, const tl_hello *hello)
{
    const tl_trails *trails = &room->places.trails;
    const tl_value *max_speed = tl_get(tl_world_prefab(room->world, hello->prefab), "max_speed");
    tl_spawn_plan arrival = {.hello = *hello, .leaves_trail = hello->name_from_token && max_speed};
    const trail *left =
        arrival.leaves_trail ? tl_name_map_get(&trails->by_name, hello->name) : NULL;
    tl_vec3 pos;
    double yaw = 0;
    if (!find_last_pose(room, hello->name, left, &pos, &yaw))
        return arrival;

    arrival.pace.paid_until = left ? left->paid_until : trails->paid_until;
    arrival.too_far = arrival.leaves_trail && hello->has_pos && !hello->pos_from_token &&
                      !could_have_come(&arrival.pace, pos, hello->pos, tl_as_number(max_speed, 0));
    arrival.is_placed_by_room = arrival.too_far || !hello->has_pos;
    if (arrival.is_placed_by_room) {
        arrival.hello.has_pos = true;
        arrival.hello.pos = pos;
        arrival.hello.yaw = hello->has_yaw ? hello->yaw : yaw;
    }
    return arrival;
}

void tl_trail_go_on(tl_player_session *place, const tl_spawn_plan *arrival)
{
    place->leaves_trail = arrival->leaves_trail;
    place->pace = arrival->pace;
    if (arrival->too_far)
        tl_speed_put_back(place->member, arrival->hello.pos);
}
