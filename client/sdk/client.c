/* The public functions that create, close and destroy a client, and those that query its state. */
#include "sdk/internal.h"

#include "connection/owned_text.h"

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    DEFAULT_RECONNECT_MS = 120000,
    MAX_KNOWN_FOR_PLAYER = 1 << 18, /* overlaps and focuses */
    MAX_KNOWN_FOR_BACKEND = 1 << 22
};

static tl_status check_def(const tl_client_def *def, tl_error *err)
{
    for (size_t i = 0; i < TL_COUNT(def->reserved); i++) {
        if (def->reserved[i])
            return tl_fail(err, TL_ERR_UNSUPPORTED,
                           "the tl_client_def has a field set that library " TL_VERSION " lacks");
    }
    if ((unsigned)def->role > TL_CLIENT_OBSERVER)
        return tl_fail(err, TL_ERR_BAD_VALUE, "role is %d, must be a tl_client_role", def->role);
    return TL_OK;
}

static bool replace_texts(tl_client *client, const tl_client_def *def)
{
    const tl_allocator *allocator = &client->def.allocator;
    return tl_replace_text(allocator, &client->def.name, def->name) &&
           tl_replace_text(allocator, &client->def.room, def->room) &&
           tl_replace_text(allocator, &client->def.prefab, def->prefab) &&
           tl_replace_text(allocator, &client->def.token, def->token);
}

/* The seed differs between clients that start together, even in forks of one process. */
static uint64_t random_seed(const tl_client *client)
{
    return (uintptr_t)client ^ tl_monotonic_ns() << 32;
}

static tl_status init_connection(tl_client *client, const tl_client_def *def, tl_error *err)
{
    tl_status status =
        tl_node_list_parse(def->address ? def->address : TL_DEFAULT_ADDRESS, &client->nodes, err);
    if (status != TL_OK)
        return status;
    const tl_connection_def connection_def = {
        .nodes = &client->nodes,
        .trust = &client->trust,
        .allocator = def->allocator,
        .timeout_ms = def->timeout_ms ? def->timeout_ms : DEFAULT_TIMEOUT_MS,
        .reconnect_ms = def->reconnect_ms ? def->reconnect_ms : DEFAULT_RECONNECT_MS,
        .fails_over_fast = def->timeout_ms == 0,
        .owner = client,
        .make_hello = tl_client_make_hello,
    };
    tl_connection_init(&client->connection, &connection_def, random_seed(client));
    status =
        tl_trust_init(&client->trust, def->fingerprint, def->ca_pem, def->allow_plaintext, err);
    return status == TL_OK ? tl_trust_follow_token(&client->trust, def->token, err) : status;
}

static tl_status init_client(tl_client *client, const tl_client_def *def, tl_error *err)
{
    tl_status status = init_connection(client, def, err);
    if (status == TL_OK && def->pos)
        status = tl_client_move(client, *def->pos, def->yaw != 0 ? &def->yaw : NULL, err);
    if (status != TL_OK)
        return status;

    client->inbox.arena = tl_arena_create(&def->allocator);
    client->encoder.arena = tl_arena_create(&def->allocator);
    client->synthetic.arena = tl_arena_create(&def->allocator);
    if (!client->inbox.arena || !client->encoder.arena || !client->synthetic.arena ||
        !replace_texts(client, def))
        return tl_fail(err, TL_ERR_MEMORY, "no memory for a client");
    return tl_connection_join(&client->connection, err);
}

tl_status tl_client_create(const tl_client_def *def, tl_client **out, tl_error *err)
{
    *out = NULL;
    tl_status status = check_def(def, err);
    if (status != TL_OK)
        return status;
    tl_client *client = tl_resize(&def->allocator, NULL, sizeof *client);
    if (!client)
        return tl_fail(err, TL_ERR_MEMORY, "no memory for a client");

    tl_platform_init();
    const tl_buffer empty = {.allocator = def->allocator};
    *client = (tl_client){
        .def = {.yaw = def->yaw, .role = def->role, .allocator = def->allocator},
        .resume_state.subscriptions.entities = empty,
        .queued_packets = empty,
        .pending.commands = empty,
        .encoder.buffer = empty,
        .synthetic.queue = empty,
        .resume_state.subscriptions.is_widened = def->role != TL_CLIENT_BACKEND,
        .known = {.view.allocator = def->allocator,
                  .limit = def->role == TL_CLIENT_BACKEND ? MAX_KNOWN_FOR_BACKEND
                                                          : MAX_KNOWN_FOR_PLAYER},
    };
    status = init_client(client, def, err);
    if (status == TL_OK)
        *out = client;
    else
        tl_client_destroy(client);
    return status;
}

void tl_client_destroy(tl_client *client)
{
    if (!client)
        return;
    tl_client_close(client);
    tl_trust_release(&client->trust);
    replace_texts(client, &(tl_client_def){0});
    tl_buffer_release(&client->resume_state.subscriptions.entities);
    tl_packet_encoder_destroy(&client->encoder);
    tl_inbox_destroy(&client->inbox);
    tl_synthetic_events_destroy(&client->synthetic);
    tl_known_state_clear(&client->known);
    tl_allocator allocator = client->def.allocator;
    tl_resize(&allocator, client, 0);
}

void tl_client_leave(tl_client *client)
{
    if (client->state == TL_CLIENT_JOINED)
        tl_client_repeat_position(client, true);
    tl_connection_leave(&client->connection, TL_GOODBYE);
    tl_client_follow_connection(client);
}

void tl_client_close(tl_client *client)
{
    tl_connection_close(&client->connection);
    tl_client_follow_connection(client);
}

/* The token and its pin change together or not at all. */
tl_status tl_client_set_token(tl_client *client, const char *token, tl_error *err)
{
    const char *copy = NULL;
    if (!tl_replace_text(&client->def.allocator, &copy, token))
        return tl_fail(err, TL_ERR_MEMORY, "no memory for a token");
    tl_status status = tl_trust_follow_token(&client->trust, token, err);
    const char *unused = status == TL_OK ? client->def.token : copy;
    if (status == TL_OK)
        client->def.token = copy;
    tl_replace_text(&client->def.allocator, &unused, NULL);
    return status;
}

tl_client_state tl_client_get_state(const tl_client *client)
{
    return client->state;
}

tl_status tl_client_failure(const tl_client *client, tl_error *err)
{
    if (client->state != TL_CLIENT_CLOSED)
        return TL_OK;
    if (client->connection.failure != TL_OK && err)
        *err = client->connection.cause;
    return client->connection.failure;
}

const char *tl_client_entity(const tl_client *client)
{
    return client->entity[0] ? client->entity : NULL;
}

uint32_t tl_client_epoch(const tl_client *client)
{
    return client->position_sync.position.epoch;
}

const char *tl_client_inside(const tl_client *client, size_t index)
{
    return tl_known_state_inside(&client->known, index);
}

bool tl_client_is_inside(const tl_client *client, const char *trigger)
{
    return tl_known_state_is_inside(&client->known, trigger);
}

const tl_client_focus *tl_client_focused(const tl_client *client, size_t index)
{
    return tl_known_state_focused(&client->known, index);
}

size_t tl_client_visible_count(const tl_client *client)
{
    return tl_view_count(&client->known.view);
}

const tl_client_object *tl_client_visible(const tl_client *client, size_t index)
{
    return tl_view_at(&client->known.view, index);
}

const tl_client_object *tl_client_find_visible(const tl_client *client, const char *name)
{
    return tl_view_find(&client->known.view, name);
}

uint64_t tl_client_view_revision(const tl_client *client)
{
    return client->known.view.last_revision;
}
