/* The `kick` command. A player's entity leaves at once, and the client can do nothing more. The
 * client itself is disconnected at the end of the tick, because a reaction may kick it while other
 * code still holds its tl_player. */
#include "absent/absent.h"

#include "state/codec/codec.h"

/* Whom a kick is for. The names last for the tick. */
typedef struct identity {
    const char *entity;  /* NULL if the room knows nobody of that name */
    const char *account; /* NULL for a guest */
} identity;

static identity identity_of(tl_world *world, const char *entity, const char *account)
{
    return (identity){tl_event_copy_text(world, entity), tl_event_copy_text(world, account)};
}

static tl_participant *observer_named(const tl_world *world, const char *name)
{
    tl_participant *participant = name ? tl_participant_named(world, name) : NULL;
    return participant && !tl_player_with_sender(world, participant->sender) ? participant : NULL;
}

static identity find_by_entity(tl_world *world, const char *name, bool may_be_absent)
{
    const tl_player *player = tl_player_named(world, name);
    if (player)
        return identity_of(world, name, player->account);
    if (observer_named(world, name))
        return identity_of(world, name, name);
    const tl_absent_record *record =
        may_be_absent ? tl_absent_named(&world->absences.players, name) : NULL;
    return record ? identity_of(world, name, record->account) : (identity){0};
}

static identity find_by_account(tl_world *world, const char *account)
{
    const tl_player *player = tl_player_with_account(world, account);
    const tl_absent_record *record = tl_absent_with_account(world, account);
    const char *entity = player                           ? player->name
                         : observer_named(world, account) ? account
                         : record                         ? record->name
                                                          : NULL;
    return identity_of(world, entity, account);
}

static identity find_by_role(tl_world *world, const char *role, const tl_reaction_context *context)
{
    const tl_entity *object = tl_object_in_role(role, context);
    return object ? find_by_entity(world, object->name, object->despawned) : (identity){0};
}

tl_timer tl_bind_to_account(tl_world *world, tl_timer timer)
{
    tl_op op = tl_op_of(&timer.action->command);
    if (op != TL_OP_KICK && op != TL_OP_UNBAN)
        return timer;
    const char *name = tl_get_text(&timer.action->command, "entity");
    const char *account = name ? find_by_role(world, name, &timer.context).account : NULL;
    if (!account)
        return timer;
    tl_action bound = *timer.action;
    bound.command = tl_map_without(world->scratch, &bound.command, "entity");
    tl_map_add_text(world->scratch, &bound.command, op == TL_OP_KICK ? "account" : "entity",
                    account);
    timer.action = &bound;
    return tl_timer_owned_copy(world, &timer);
}

static tl_status identify(tl_world *world, const tl_resolved_command *resolved, identity *out,
                          tl_error *err)
{
    const tl_command *command = &resolved->command;
    const char *name = command->entity ? command->entity : command->name;
    /* Whatever a role such as $object stands for, it is never an account that is yet to join. */
    if (name[0] == '$') {
        *out = find_by_role(world, name, resolved->context);
    } else {
        *out = command->entity ? find_by_entity(world, name, true) : (identity){0};
        if (!out->entity)
            *out = find_by_account(world, name);
        if (!out->entity && command->ban > 0)
            out->entity = out->account;
    }
    return out->entity ? TL_OK
                       : tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "the room knows no player named %s",
                                 tl_quote(name).text);
}

static tl_status check_ban(tl_world *world, identity who, tl_error *err)
{
    if (!who.account)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "%s is a guest, and has no account to ban; kick it without `ban`",
                       tl_quote(who.entity).text);
    if (!tl_ban_list_has_room(world, &world->bans, who.account))
        return tl_fail(err, TL_ERR_LIMIT, "the room has %d bans, which is the limit", TL_MAX_BANS);
    return TL_OK;
}

/* Emits `kicked`, and returns its seq. */
static uint64_t announce(tl_world *world, identity who, const tl_kick *kick)
{
    tl_value details = tl_map();
    tl_map_add_text(world->scratch, &details, "account", who.account);
    tl_map_add_text(world->scratch, &details, "reason", kick->reason);
    if (kick->ban > 0)
        tl_map_add(world->scratch, &details, "banned_until",
                   tl_float(world->unix_time + kick->ban));
    tl_event event = {TL_EVENT_KICKED, .entity = who.entity,
                      .details = tl_event_copy_value(world, &details)};
    tl_emit_event(world, &event, (tl_event_scope){0});
    return event.seq;
}

static void record(tl_world *world, identity who, const tl_kick *kick, uint64_t seq)
{
    tl_ban entry = {who.account, who.entity, kick->reason, world->unix_time + kick->ban,
                    .seq = seq};
    if (kick->ban > 0)
        tl_ban_add(world, &world->bans, &entry);

    tl_ban_list *recent = &world->recent_kicks;
    if (!tl_ban_list_has_room(world, recent, who.account))
        tl_ban_remove(world, recent, TL_FIRST(recent->in_order, tl_ban, in_order));
    entry.until = world->unix_time + TL_RECENT_KICK_SECONDS;
    tl_ban_add(world, recent, &entry);
}

/* Returns the client's `kick_number`. */
static uint32_t schedule_disconnect(tl_world *world, tl_kick kick, const char *name,
                                    uint64_t sender)
{
    kick.name = tl_event_copy_text(world, name);
    kick.sender = sender;
    TL_APPEND(&world->heap, world->events->kicks) = kick;
    return world->events->kicks.count;
}

static void kick_player(tl_world *world, tl_player *player, tl_kick kick)
{
    if (!player || player->kick_number)
        return;
    kick.has_pos = player->entity && player->entity->placed;
    if (kick.has_pos)
        kick.pos = tl_pose_now(world, player->entity).pos;
    player->kick_number = schedule_disconnect(world, kick, player->name, player->sender);
    if (player->entity && !player->disconnected)
        tl_despawn_disconnected(world, player->entity);
}

/* An observer's entity stays, so a hold that it has begun would complete. */
static void kick_observer(tl_world *world, tl_participant *observer, tl_kick kick)
{
    if (!observer || observer->kick_number)
        return;
    observer->kick_number = schedule_disconnect(world, kick, observer->name, observer->sender);
    tl_entity *entity = tl_entity_named(world, observer->name);
    tl_entities interactors = entity ? tl_interactors_of_player(world, entity) : (tl_entities){0};
    TL_EACH (each, interactors)
        tl_cancel_holds(world, tl_interactor_state(*each), NULL);
}

tl_status tl_do_kick(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    identity who;
    tl_status status = identify(world, resolved, &who, err);
    if (status != TL_OK)
        return status;
    bool has_reason = command->reason && command->reason[0];
    tl_kick kick = {TL_ERR_KICKED, has_reason ? tl_event_copy_text(world, command->reason) : NULL,
                    .ban = command->ban};

    /* The exits of a backend's kick may set off a reaction's, which must not shorten the ban. */
    const tl_ban *earlier = tl_ban_find(world, &world->bans, who.account);
    if (resolved->context && earlier && earlier->until >= world->unix_time + kick.ban)
        kick.ban = 0;

    /* A backend can retry without `ban`. A reaction cannot, and must not let the player stay. */
    tl_error why;
    if (kick.ban > 0 && (status = check_ban(world, who, &why)) != TL_OK) {
        if (!resolved->context)
            return tl_fail(err, status, "%s", why.message);
        tl_report_error(world, resolved->context->self, status, "%s", why.message);
        kick.ban = 0;
    }
    uint64_t seq = announce(world, who, &kick);
    if (who.account)
        record(world, who, &kick, seq);
    kick_observer(world, observer_named(world, who.account), kick);
    kick_player(world,
                who.account ? tl_player_with_account(world, who.account)
                            : tl_player_named(world, who.entity),
                kick);
    return TL_OK;
}

/* The reactions to a disconnect may kick more clients. */
void tl_disconnect_kicked(tl_world *world)
{
    for (uint32_t i = 0; i < world->events->kicks.count; i++) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_disconnect_sender(world, world->events->kicks.items[i].sender);
        tl_arena_rewind(world->scratch, mark);
    }
}

const tl_kick *tl_world_kicks(const tl_world *world, size_t *count)
{
    *count = world->published->kicks.count;
    return world->published->kicks.items;
}

const tl_kick *tl_pending_kick_of(const tl_world *world, const char *name)
{
    const tl_player *player = tl_player_named(world, name);
    const tl_participant *observer = observer_named(world, name);
    uint32_t number = observer ? observer->kick_number : player ? player->kick_number : 0;
    return number ? &world->events->kicks.items[number - 1] : NULL;
}

tl_kick tl_world_find_kick(const tl_world *world, tl_applicant applicant)
{
    if (world->heap.failed)
        return (tl_kick){0};
    const char *account = applicant.account;
    const tl_ban *ban = tl_ban_find(world, &world->bans, account);
    if (ban)
        return (tl_kick){TL_ERR_BANNED, ban->reason, .ban = ban->until - world->unix_time};

    const tl_player *player = account ? tl_player_with_account(world, account) : NULL;
    const char *name = applicant.name                   ? applicant.name
                       : player                         ? player->name
                       : observer_named(world, account) ? account
                                                        : NULL;
    const tl_kick *pending = name ? tl_pending_kick_of(world, name) : NULL;
    if (pending)
        return *pending;
    const tl_ban *recent =
        applicant.is_returning ? tl_ban_find(world, &world->recent_kicks, account) : NULL;
    return recent ? (tl_kick){TL_ERR_KICKED, .reason = recent->reason} : (tl_kick){0};
}
