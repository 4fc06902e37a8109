/* The welcome and the snapshot.
 *
 * A snapshot costs a pass over the room, so a crowd that arrives together would cost its size
 * squared. But one from earlier in the same tick serves as well, since the events after it are all
 * still to be sent. Those who would be told the same therefore share one. */
#include "room/core/room.h"

#include "room/audience/visibility.h"

enum { SHARE_FROM_PLAYERS = 256 };

typedef struct newcomer {
    tl_room_member *member;
    const tl_vec3 *pos; /* NULL: nowhere */
    bool place_matters; /* some fact is only for those near it */
} newcomer;

static bool may_know(void *context, const tl_event *event, const tl_route *route)
{
    newcomer *who = context;
    tl_room_member *member = who->member;
    /* An observer's entity may be inside already. */
    if (event->kind == TL_EVENT_ENTER && tl_same_entity(route->actor, member->entity))
        tl_roster_begin_visit(member, (tl_visit){route->subject, route->audience});
    tl_reach reach = tl_reach_of(member->room, event, route);
    who->place_matters |= reach.audience == TL_AUDIENCE_NEAR;
    return tl_reach_includes(reach, member, who->pos);
}

static void write_welcome(const tl_room_member *member, const tl_greeting *greeting,
                          tl_buffer *packet)
{
    const tl_room *room = member->room;
    tl_arena *arena = room->venue->arena;
    tl_value details = tl_map();
    tl_map_add(arena, &details, "room", tl_text(room->name));
    tl_map_add(arena, &details, "incarnation", tl_text(room->incarnation));
    tl_map_add(arena, &details, "tick_rate", tl_float(tl_world_tick_rate(room->world)));
    if (member->name)
        tl_map_add(arena, &details, "resume", tl_text(greeting->key.text));
    if (greeting->resumed)
        tl_map_add(arena, &details, "resumed", tl_bool(true));
    tl_entity_location own = {.placed = greeting->is_placed_by_room,
                              .pos = greeting->hello->pos,
                              .yaw = greeting->hello->yaw};
    if (greeting->resumed)
        tl_world_locate(room->world, member->entity, &own);
    if (own.placed) {
        tl_map_add(arena, &details, "pos", tl_vector(arena, own.pos));
        tl_map_add(arena, &details, "yaw", tl_float(own.yaw));
    }
    tl_event welcome = {
        .kind = TL_EVENT_WELCOME,
        .tick = tl_world_tick(room->world),
        .seq = member->joined_seq,
        .entity = member->name,
        .epoch = tl_world_epoch(room->world, member->entity),
        .ref = greeting->hello->ref,
        .details = &details,
    };
    tl_event_write(packet, &welcome, arena);
}

static void write_snapshot(newcomer *who, tl_buffer *packet)
{
    const tl_room_member *member = who->member;
    tl_world *world = member->room->world;
    tl_arena *arena = member->room->venue->arena;
    tl_value details = tl_world_snapshot(world, arena, member->name,
                                         member->role == TL_ROLE_BACKEND ? NULL : may_know, who);
    tl_event snapshot = {.kind = TL_EVENT_SNAPSHOT,
                         .tick = tl_world_tick(world),
                         .seq = member->joined_seq,
                         .details = &details};
    tl_event_write(packet, &snapshot, arena);
}

/* Nothing in the room is about it yet. */
static bool is_stranger(const tl_room_member *member)
{
    return member->role != TL_ROLE_BACKEND && !tl_is_entity(member->entity) &&
           !tl_world_may_have_used_by(member->room->world, member->name);
}

static void write_opening(const tl_room_member *member, const tl_greeting *greeting,
                          bool with_snapshot, tl_buffer *packet)
{
    const tl_room *room = member->room;
    bool expired = greeting->expired.message[0];
    tl_buffer_recycle(packet);
    tl_msgpack_write_array_header(packet, 1 + expired + with_snapshot);
    write_welcome(member, greeting, packet);
    if (expired) {
        tl_event error = tl_error_event(TL_ERR_RESUME_EXPIRED, greeting->expired.message, NULL);
        error.tick = tl_world_tick(room->world);
        tl_event_write(packet, &error, room->venue->arena);
    }
}

void tl_greeting_write(tl_room_member *member, const tl_greeting *greeting, tl_buffer *packet)
{
    tl_room *room = member->room;
    const tl_hello *hello = greeting->hello;
    if (member->role == TL_ROLE_BACKEND && (greeting->resumed || !hello->wants_snapshot)) {
        member->joined_seq =
            greeting->resumed ? (uint64_t)hello->after->integer : tl_world_seq(room->world);
        write_opening(member, greeting, false, packet);
        return;
    }
    newcomer who = {.member = member, .pos = hello->has_pos ? &hello->pos : NULL};
    tl_entity_location own;
    if (tl_world_locate(room->world, member->entity, &own) && own.placed)
        who.pos = &own.pos;

    tl_shared_snapshot *shared = &room->shared_snapshot;
    bool may_share = room->players.count >= SHARE_FROM_PLAYERS && is_stranger(member);
    bool reuse = may_share && shared->bytes.size > 0 && !(who.pos && shared->place_matters);
    member->joined_seq = reuse ? shared->seq : tl_world_seq(room->world);

    write_opening(member, greeting, true, packet);
    if (reuse) {
        tl_buffer_append(packet, shared->bytes.bytes, shared->bytes.size);
        return;
    }
    size_t start = packet->size;
    write_snapshot(&who, packet);
    if (may_share && !(who.pos && who.place_matters)) {
        tl_buffer_clear(&shared->bytes);
        tl_buffer_append(&shared->bytes, packet->bytes + start, packet->size - start);
        shared->seq = member->joined_seq;
        shared->place_matters = who.place_matters;
    }
}
