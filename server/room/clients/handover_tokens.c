#include "room/clients/handover_tokens.h"

void tl_player_session_keep_token(tl_player_session *place, const tl_hello *hello)
{
    const tl_config *config = place->room->venue->config;
    if (!config->nats || !config->secret_path || hello->must_resume)
        return;
    free(place->token);
    place->token = tl_must_alloc(strdup(hello->token));
}

/* It gives nothing a second time: no `vars`, and no tag that play has taken away. */
static const char *make_pass(const tl_room_member *member, const tl_secret *secret, tl_arena *arena)
{
    tl_claims old;
    if (tl_token_read(secret, member->place->token, arena, &old, NULL) != TL_OK)
        return NULL;
    tl_grant grant = {old.name,   tl_role_names[old.role], old.room,
                      old.prefab, TL_PLAYER_TOKEN_SECONDS, .single_use = true};
    tl_value claims = tl_grant_claims(&grant, arena), tags = tl_list();
    for (uint32_t i = 0; i < old.tags.count; i++)
        if (!tl_world_lacks_tag(member->room->world, member->entity, old.tags.items[i]))
            tl_list_add(arena, &tags, tl_text(old.tags.items[i]));
    if (tags.size > 0)
        tl_map_add(arena, &claims, "tags", tags);
    tl_entity_location now = {0};
    if (old.role == TL_ROLE_PLAYER && tl_world_locate(member->room->world, member->entity, &now) &&
        now.placed)
        tl_map_add(arena, &claims, "pos", tl_vector(arena, now.pos));
    return tl_token_make(secret, &claims, arena);
}

void tl_passes_issue(const tl_room *room, const tl_secret *secret)
{
    tl_worker_context *venue = room->venue;
    for (size_t i = 0; i < room->players.count; i++) {
        const tl_room_member *member = room->players.items[i];
        tl_arena_reset(venue->arena);
        const char *pass = member->place->token ? make_pass(member, secret, venue->arena) : NULL;
        if (pass)
            tl_mailbox_write(venue->outbox,
                             (tl_thread_message){TL_MESSAGE_HANDOVER_TOKEN, 0, member->session,
                                                 strlen(pass) + 1},
                             pass);
    }
}
