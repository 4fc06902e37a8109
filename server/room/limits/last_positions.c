#include "room/limits/last_positions.h"

#include "common/joining.h"
#include "room/limits/speed.h"

typedef struct tl_last_position {
    char account[TL_MAX_NAME + 1];
    bool has_pos;
    tl_vec3 pos;         /* used only if the world does not remember its players itself */
    uint64_t paid_until; /* that of its speed limiter when it left */
} last_position;

void tl_last_positions_assume_absence(tl_last_positions *positions, double seconds)
{
    uint64_t now = tl_now(), absence = tl_duration(seconds);
    positions->default_paid_until = now > absence ? now - absence : 0;
}

void tl_last_positions_release(tl_last_positions *positions)
{
    for (size_t i = 0; i < positions->ring.count; i++)
        free(positions->ring.items[i]);
    free(positions->ring.items);
    tl_name_map_release(&positions->by_account);
    *positions = (tl_last_positions){0};
}

static last_position *find_or_add(tl_last_positions *positions, const char *account, size_t limit)
{
    last_position *entry = tl_name_map_get(&positions->by_account, account);
    if (entry)
        return entry;
    if (positions->ring.count < limit) {
        entry = TL_NEW(last_position, 1);
        TL_PUSH(positions->ring, entry);
    } else {
        entry = positions->ring.items[positions->oldest++ % limit];
        tl_name_map_remove(&positions->by_account, entry->account);
        if (entry->paid_until > positions->default_paid_until)
            positions->default_paid_until = entry->paid_until;
    }
    memcpy(entry->account, account, strlen(account) + 1);
    tl_name_map_put(&positions->by_account, entry->account, entry);
    return entry;
}

void tl_last_positions_save_at(const tl_player_session *session, const tl_vec3 *pos)
{
    if (!session->saves_last_position)
        return;
    tl_room *room = session->room;
    const tl_config *config = room->context->config;
    last_position *entry =
        find_or_add(&room->last_positions, session->account, config->max_clients);
    entry->has_pos = pos;
    entry->pos = pos ? *pos : (tl_vec3){0};

    /* A player that stood still before it left has saved up no more than one burst. */
    uint64_t left_at = session->away_since ? session->away_since : tl_now();
    uint64_t burst = tl_duration(config->speed_burst);
    uint64_t earliest = left_at > burst ? left_at - burst : 0;
    uint64_t paid_until = session->speed_limiter.paid_until;
    entry->paid_until = paid_until > earliest ? paid_until : earliest;
}

void tl_last_positions_save(const tl_player_session *session)
{
    if (!session)
        return;
    const tl_world *world = session->room->world;
    tl_entity_location at;
    bool is_placed = tl_world_locate(world, tl_world_find(world, session->name), &at) && at.placed;
    tl_last_positions_save_at(session, is_placed ? &at.pos : NULL);
}

/* The whole time away counts, not only one burst, because the player's game may have gone on. */
static bool try_charge_travel(tl_speed_limiter *limiter, tl_vec3 from, tl_vec3 to, double max_speed)
{
    uint64_t now = tl_now();
    const tl_move_sample move = {
        .from = from, .to = to, .max_speed = max_speed, .now = now, .due = now, .burst = now};
    return tl_speed_limiter_try_charge(limiter, &move) == TL_SPEED_ALLOWED;
}

static bool find_last_position(const tl_room *room, const char *account, const last_position *entry,
                               tl_vec3 *pos)
{
    double yaw;
    if (tl_world_settings(room->world)->remember)
        return tl_world_remembered_pose(room->world, account, pos, &yaw);
    if (entry)
        *pos = entry->pos;
    return entry && entry->has_pos;
}

/* Where the client chooses its start, it must not get farther by rejoining than by walking. */
static void limit_start(const tl_room *room, double max_speed, bool is_clients_choice,
                        tl_spawn_plan *plan)
{
    const tl_last_positions *positions = &room->last_positions;
    tl_hello *hello = &plan->hello;
    const last_position *entry = tl_name_map_get(&positions->by_account, hello->name);
    tl_vec3 pos;
    if (!find_last_position(room, hello->name, entry, &pos))
        return;
    plan->speed_limiter.paid_until = entry ? entry->paid_until : positions->default_paid_until;
    if (!is_clients_choice)
        return;
    plan->is_too_far =
        hello->has_pos && !try_charge_travel(&plan->speed_limiter, pos, hello->pos, max_speed);
    if (plan->is_too_far || !hello->has_pos) {
        hello->has_pos = true;
        hello->pos = pos;
    }
}

tl_status tl_spawn_plan_make(tl_room *room, const tl_hello *hello, tl_spawn_plan *out,
                             tl_error *err)
{
    tl_start_def def = tl_hello_start_def(hello, !tl_config_has_secret(room->context->config));
    /* A client that reconnects cannot know where its carrier has taken it. */
    if ((hello->resume || hello->incarnation) && tl_world_left_riding(room->world, hello->name))
        def.requested_pos = NULL;
    tl_start start;
    tl_status status = tl_room_choose_start(room, &def, &start, err);
    if (status != TL_OK)
        return status;

    double max_speed =
        tl_max_speed_in(tl_get(tl_world_prefab(room->world, hello->prefab), "max_speed"));
    *out = (tl_spawn_plan){.hello = *hello,
                           .saves_last_position = hello->name_from_token && !isinf(max_speed)};
    tl_hello_set_start(&out->hello, &start);
    if (out->saves_last_position)
        limit_start(room, max_speed,
                    start.source == TL_START_REQUESTED || start.source == TL_START_NOWHERE, out);
    return TL_OK;
}

void tl_spawn_plan_apply(const tl_spawn_plan *plan, tl_player_session *session)
{
    session->saves_last_position = plan->saves_last_position;
    session->speed_limiter = plan->speed_limiter;
    if (plan->is_too_far)
        tl_speed_teleport_back(session->member, plan->hello.pos);
}
