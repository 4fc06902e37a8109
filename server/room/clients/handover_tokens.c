#include "room/clients/handover_tokens.h"

#include "token/server_key.h"

void tl_handover_tokens_remember(tl_player_session *session, const tl_hello *hello)
{
    const tl_config *config = session->room->context->config;
    if (!config->nats || !tl_config_has_secret(config) || hello->must_resume)
        return;
    free(session->token);
    session->token = tl_strdup(hello->token);
}

/* The new token grants nothing a second time: it has no `vars`, and no tag or team that the player
 * has lost since it joined. The old token was verified when the player joined, perhaps by a secret
 * that has been removed since. Returns NULL if the player has no readable token. */
static const char *make_token(const tl_room_member *member, const tl_secret *secret,
                              const tl_fingerprint *server, tl_arena *arena)
{
    const tl_world *world = member->room->world;
    const char *old_token = member->player_session->token;
    tl_claims old;
    if (!old_token || !tl_token_read_unverified(old_token, arena, &old))
        return NULL;

    tl_grant grant = {old.name,           tl_role_names[old.role], old.room,
                      old.prefab,         TL_PLAYER_TOKEN_SECONDS, .single_use = true,
                      .is_handover = true};
    /* The next node may not have the key that the old token pins. */
    grant.server = old.has_server ? server->hex : NULL;
    const char **tags = tl_arena_alloc(arena, old.tags.count * sizeof *tags);
    for (uint32_t i = 0; i < old.tags.count; i++)
        if (!tl_world_lacks_tag(world, member->entity, old.tags.items[i]))
            tags[grant.tags.count++] = old.tags.items[i];
    grant.tags.items = tags;
    grant.team = tl_world_granted_team(world, member->name);

    tl_entity_location location = {0};
    if (old.role == TL_ROLE_PLAYER && tl_world_locate(world, member->entity, &location) &&
        location.placed)
        grant.pos = &location.pos;
    tl_value claims = tl_grant_claims(&grant, arena);
    return tl_token_make(secret, &claims, arena);
}

void tl_handover_tokens_issue(const tl_room *room, const tl_access *access)
{
    tl_worker_context *context = room->context;
    if (!context->config->nats || !access || room->players.count == 0)
        return;
    tl_secret secret = tl_secrets_for_tokens(access->secrets).items[0];
    tl_fingerprint server;
    if (tl_server_key_fingerprint(&secret, NULL, &server, NULL) != TL_OK)
        return;
    for (size_t i = 0; i < room->players.count; i++) {
        const tl_room_member *member = room->players.items[i];
        tl_arena_reset(context->arena);
        const char *token = make_token(member, &secret, &server, context->arena);
        if (!token)
            continue;
        tl_thread_message message = {TL_MESSAGE_HANDOVER_TOKEN, .session = member->session,
                                     .size = strlen(token) + 1};
        tl_mailbox_write(context->outbox, message, token);
    }
}
