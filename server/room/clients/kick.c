#include "room/clients/kick.h"

#include "room/core/roster.h"
#include "room/limits/last_positions.h"
#include <sodium.h>

/* The resume key of a kicked session. A client that has missed its kick, as in its reconnect grace,
 * returns with the key, which may be all that identifies it. */
typedef struct tl_revoked_key {
    char id[TL_RESUME_KEY_ID_LENGTH + 1];
    tl_resume_key key;
    char *account, *reason; /* or NULL */
} revoked_key;

static void destroy_key(revoked_key *revoked)
{
    free(revoked->account);
    free(revoked->reason);
    free(revoked);
}

void tl_revoked_keys_release(tl_revoked_keys *keys)
{
    TL_EACH (revoked, keys->ring)
        destroy_key(*revoked);
    free(keys->ring.items);
    tl_name_map_release(&keys->by_id);
    *keys = (tl_revoked_keys){0};
}

static void revoke_key(const tl_player_session *session, const char *reason)
{
    revoked_key *revoked = TL_NEW(revoked_key, 1);
    *revoked = (revoked_key){.key = session->resume_key,
                             .account = tl_strdup(session->account),
                             .reason = tl_strdup(reason)};
    memcpy(revoked->id, session->key_id, sizeof revoked->id);

    tl_revoked_keys *keys = &session->room->revoked_keys;
    if (keys->ring.count < session->room->context->config->max_clients) {
        TL_PUSH(keys->ring, revoked);
    } else {
        revoked_key **oldest = &keys->ring.items[keys->oldest++ % keys->ring.count];
        tl_name_map_remove(&keys->by_id, (*oldest)->id);
        destroy_key(*oldest);
        *oldest = revoked;
    }
    tl_name_map_put(&keys->by_id, revoked->id, revoked);
}

static const revoked_key *find_revoked_key(const tl_room *room, const char *key)
{
    if (!key || strlen(key) != TL_RESUME_KEY_LENGTH)
        return NULL;
    char id[TL_RESUME_KEY_ID_LENGTH + 1] = {0};
    memcpy(id, key, TL_RESUME_KEY_ID_LENGTH);
    const revoked_key *found = tl_name_map_get(&room->revoked_keys.by_id, id);
    return found && sodium_memcmp(found->key.text, key, TL_RESUME_KEY_LENGTH) == 0 ? found : NULL;
}

static void disconnect(tl_room *room, tl_session_id session, const tl_kick *kick,
                       const tl_value *ref)
{
    tl_event error = tl_kick_error(kick, room->context->arena);
    error.ref = ref;
    tl_thread_message message = {TL_MESSAGE_DISCONNECT, kick->code, .session = session};
    tl_worker_context_send_event(room->context, room->outbox, message, error);
}

void tl_room_close_kicked(tl_room *room)
{
    size_t count;
    const tl_kick *kicks = tl_world_kicks(room->world, &count);
    for (const tl_kick *kick = kicks; count > 0; kick++, count--) {
        tl_player_session *session = tl_name_map_get(&room->player_sessions.by_name, kick->name);
        if (!session || session->owner_session != kick->sender)
            continue; /* it left by itself in the same tick */
        revoke_key(session, kick->reason);
        tl_last_positions_save_at(session, kick->has_pos ? &kick->pos : NULL);
        if (session->member) {
            disconnect(room, session->member->session, kick, NULL);
            tl_roster_remove(session->member);
        } else {
            tl_player_session_destroy(session);
        }
    }
}

static tl_kick find_kick(const tl_room *room, const tl_join_request *request)
{
    const tl_hello *hello = &request->hello;
    if (hello->role == TL_ROLE_BACKEND)
        return (tl_kick){0};
    const revoked_key *revoked = find_revoked_key(room, hello->resume);
    if (revoked) {
        tl_kick ban = tl_world_find_kick(room->world, (tl_applicant){.account = revoked->account});
        return ban.code ? ban : (tl_kick){TL_ERR_KICKED, .reason = revoked->reason};
    }
    const tl_player_session *existing = tl_player_session_for_hello(room, hello);
    if (existing)
        return tl_world_find_kick(room->world,
                                  (tl_applicant){existing->account, .name = existing->name});
    /* A client that cannot prove its account must not learn whether that is banned, or why. */
    if (hello->must_resume)
        return (tl_kick){0};
    bool is_returning = hello->resume || hello->incarnation || request->token_use.is_handover;
    return tl_world_find_kick(room->world,
                              (tl_applicant){hello->name, .is_returning = is_returning});
}

bool tl_room_refuse_if_kicked(tl_room *room, tl_session_id session, const tl_join_request *request)
{
    tl_kick kick = find_kick(room, request);
    if (kick.code)
        disconnect(room, session, &kick, request->hello.ref);
    return kick.code;
}
