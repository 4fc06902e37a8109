/* A player's moves. All but the last that a tick allows go straight to the world. That one is held
 * until the tick or the player's next command, so that later ones can replace it. While the
 * player's budget is overdrawn, every move is held. */
#include "room/core/room.h"

#include "room/limits/speed.h"
#include "schema/commands.h"

#define STALE_PATIENCE (2 * TL_SECOND)

/* A client that has merely not yet heard of a teleport catches up well within the patience. */
static void note_stale_move(tl_room_member *member, uint32_t carried, uint32_t needed)
{
    tl_staleness *stale = &member->stale;
    uint64_t now = tl_now();
    if (!stale->since || stale->epoch != carried)
        *stale = (tl_staleness){.since = now, .epoch = carried};
    if (stale->told || now - stale->since < STALE_PATIENCE)
        return;
    stale->told = true;
    tl_error why;
    tl_fail(&why, TL_ERR_STALE_EPOCH,
            "moves with epoch %u are being dropped: since its last `teleported`, %s has epoch %u",
            carried, tl_quote(member->name).text, needed);
    tl_room_refuse(member->room, member->session, NULL, TL_ERR_STALE_EPOCH, why.message);
}

static bool is_fresh(tl_room_member *member, uint32_t epoch)
{
    uint32_t needed = tl_world_epoch(member->room->world, member->entity);
    if (epoch < needed)
        note_stale_move(member, epoch, needed);
    else
        member->stale.since = 0;
    return epoch >= needed;
}

static void meter_move(const tl_room_member *member)
{
    tl_world_meter(member->room->world, member->entity, member->payer, TL_INPUT_MOVE);
}

static void apply_position(tl_room_member *member, const tl_position *position)
{
    if (!tl_speed_allows(member, position->pos))
        return;
    meter_move(member);
    tl_error why;
    tl_status status = tl_room_move(member->room, member->entity, position->pos,
                                    position->has_yaw ? &position->yaw : NULL, &why);
    if (status == TL_ERR_UNKNOWN_ENTITY)
        tl_fail(&why, status, "%s has been despawned", tl_quote(member->name).text);
    if (status != TL_OK)
        tl_member_refuse(member, status, why.message);
}

static void apply_command(tl_room_member *member, const tl_value *command)
{
    tl_sender sender = tl_member_sender(member);
    tl_value allowed = *command;
    if (!tl_speed_screen(member, &allowed))
        return;
    if (member->role == TL_ROLE_PLAYER &&
        (tl_get(&allowed, "pos") || tl_get(&allowed, "yaw") || tl_get(&allowed, "rot")))
        meter_move(member);
    tl_room_submit(member->room, &allowed, &sender, NULL);
}

static tl_value held_command(const tl_room_member *member)
{
    tl_value move;
    tl_msgpack_read(member->room->venue->arena, member->held.command.bytes,
                    member->held.command.size, &move, NULL);
    return move;
}

/* Counts a move. True if it has to be held, in which case the place has been cleared for it. */
static bool must_hold(tl_room_member *member)
{
    tl_room *room = member->room;
    if (member->moves_step != room->steps) {
        member->moves_step = room->steps;
        member->moves = 0;
    }
    bool may_act = !member->overdrawn || tl_budget_may_act(member);
    if (!may_act)
        tl_member_tell_of_overdraft(member, NULL);
    if (may_act && member->held.kind == TL_HELD_NOTHING &&
        member->moves + 1 < room->venue->config->moves_per_tick) {
        member->moves++;
        return false;
    }
    if (member->held.kind == TL_HELD_NOTHING) {
        TL_PUSH(room->holders, member->session);
    } else if (member->held.kind == TL_HELD_COMMAND) {
        tl_value replaced = held_command(member);
        if (tl_command_ref(&replaced))
            tl_room_answer(member, TL_EVENT_OK, tl_command_ref(&replaced));
    }
    return true;
}

void tl_member_release_move(tl_room_member *member)
{
    tl_held_move *held = &member->held;
    if (!tl_budget_may_act(member))
        return;
    if (held->kind == TL_HELD_COMMAND) {
        tl_value move = held_command(member);
        apply_command(member, &move);
    } else if (held->kind == TL_HELD_POSITION && is_fresh(member, held->position.epoch)) {
        apply_position(member, &held->position);
    }
    held->kind = TL_HELD_NOTHING;
}

void tl_room_release_moves(tl_room *room)
{
    size_t kept = 0;
    for (size_t i = 0; i < room->holders.count; i++) {
        tl_room_member *member = tl_worker_context_member(room->venue, room->holders.items[i]);
        if (member)
            tl_member_release_move(member);
        if (member && member->held.kind != TL_HELD_NOTHING)
            room->holders.items[kept++] = member->session;
    }
    room->holders.count = kept;
}

void tl_member_press(tl_room_member *member, const tl_value *press)
{
    apply_command(member, press);
}

void tl_member_take_position(tl_room_member *member, const uint8_t *bytes, size_t size)
{
    if (member->role != TL_ROLE_PLAYER) {
        tl_member_refuse(member, TL_ERR_FORBIDDEN,
                         member->role == TL_ROLE_OBSERVER
                             ? "an observer's entity is moved by a backend"
                             : "a backend has no position: send `move` or `moves`");
        return;
    }
    tl_position position;
    tl_error why;
    tl_status status = tl_position_read(bytes, size, &position, &why);
    if (status != TL_OK) {
        tl_member_refuse(member, status, why.message);
        return;
    }
    if (!is_fresh(member, position.epoch))
        return;
    if (must_hold(member)) {
        member->held.kind = TL_HELD_POSITION;
        member->held.position = position;
    } else {
        apply_position(member, &position);
    }
}

bool tl_member_take_move(tl_room_member *member, const tl_value *move)
{
    tl_checker checker = {.arena = member->room->venue->arena};
    tl_command command;
    if (!tl_command_read(&checker, move, true, &command) ||
        (command.entity && strcmp(command.entity, member->name) != 0))
        return false;

    if (!is_fresh(member, command.epoch)) {
        if (command.ref)
            apply_command(member, move); /* the world drops it, and replies */
    } else if (must_hold(member)) {
        member->held.kind = TL_HELD_COMMAND;
        tl_buffer_clear(&member->held.command);
        tl_msgpack_write(&member->held.command, move);
    } else {
        apply_command(member, move);
    }
    return true;
}
