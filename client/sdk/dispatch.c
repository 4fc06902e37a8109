/* Delivers events to the game, one for each tl_client_poll. The client applies an event to its own
 * state only when it delivers it, so the queries never run ahead of the game. */
#include "sdk/internal.h"

#include <stdio.h>

enum { MAX_VIEW_BYTES = 256 << 20 };

static void copy_text(char *out, size_t size, const char *text)
{
    snprintf(out, size, "%s", text ? text : "");
}

static void update_resume_state(tl_client *client, const tl_event *welcome)
{
    tl_resume_state *resume_state = &client->resume_state;
    const char *incarnation = tl_get_text(welcome->details, "incarnation");
    bool restarted = incarnation && strcmp(incarnation, resume_state->incarnation) != 0;
    if (client->has_rejoined)
        client->gap_reason = restarted ? TL_REASON_RESTART : TL_REASON_DISCONNECTED;
    copy_text(client->entity, sizeof client->entity, welcome->entity);
    copy_text(resume_state->incarnation, sizeof resume_state->incarnation, incarnation);
    resume_state->is_backend = !welcome->entity;
    resume_state->seq = welcome->seq;
}

static bool apply_welcome(tl_client *client, tl_event *welcome)
{
    if (client->state != TL_CLIENT_JOINING && client->state != TL_CLIENT_RECONNECTING)
        return true;
    client->has_rejoined = client->state == TL_CLIENT_RECONNECTING;
    client->state = TL_CLIENT_JOINED;
    tl_connection_on_welcome(&client->connection, tl_get_text(welcome->details, "resume"));
    update_resume_state(client, welcome);
    client->known.view.max_bytes = client->resume_state.is_backend ? 0 : MAX_VIEW_BYTES;
    tl_client_start_clock(client, welcome);
    tl_client_sync_position(client, welcome);
    if (client->has_rejoined && !tl_client_resend(client))
        return false;
    tl_client_flush_queued(client);
    return tl_client_fit_subscription_to_role(client);
}

static void apply_event(tl_client *client, tl_event *event)
{
    if (event->seq > client->resume_state.seq)
        client->resume_state.seq = event->seq;
    bool had_memory = (event->kind != TL_EVENT_WELCOME || apply_welcome(client, event)) &&
                      tl_known_state_apply(&client->known, client->entity, event);
    if (!had_memory)
        tl_client_fail(client, TL_ERR_MEMORY, "no memory to keep track of events");
}

static bool is_about_player(const tl_client *client, const tl_event *event)
{
    return event->entity && strcmp(event->entity, client->entity) == 0;
}

/* No subscription hides these, because they change what the game's moves mean. */
static bool changes_own_ride(const tl_client *client, const tl_event *event)
{
    return (event->kind == TL_EVENT_ATTACHED || event->kind == TL_EVENT_DETACHED) &&
           is_about_player(client, event);
}

/* Returns true if `client->current` should go to the game. So does process_server_event(). */

static bool process_synthetic_event(tl_client *client)
{
    tl_event *event = &client->current;
    const tl_subscriptions *subscriptions = &client->resume_state.subscriptions;
    apply_event(client, event);
    if (event->kind == TL_EVENT_TELEPORTED)
        client->position_sync.has_stale_pos = false;
    return event->kind == TL_EVENT_ERROR || changes_own_ride(client, event) ||
           (tl_subscriptions_match_kind(subscriptions, event->kind) &&
            tl_subscriptions_match_entities(subscriptions, event));
}

static bool process_server_event(tl_client *client)
{
    tl_event *event = &client->current;
    *event = client->inbox.events[client->next_event];
    client->synthetic.tick = event->tick;
    if (event->kind == TL_EVENT_SNAPSHOT && client->gap_reason) {
        tl_synthetic_events_reconcile(&client->synthetic, &client->known, client->entity, event,
                                      client->gap_reason);
        client->gap_reason = TL_REASON_NONE;
        return false; /* The snapshot is processed again after the synthetic events. */
    }
    client->next_event++;
    if (event->kind == TL_EVENT_REDIRECT) {
        client->next_event = client->inbox.count; /* Discard the rest of the packet. */
        tl_connection_on_redirect(&client->connection, tl_get_text(event->details, "address"),
                                  tl_get_text(event->details, "token"));
        tl_client_follow_connection(client);
        return false;
    }
    if (event->kind == TL_EVENT_ERROR &&
        tl_connection_on_error(&client->connection, event->code, event->message))
        return false;
    if (tl_client_sample_clock(client, event))
        return false;
    bool is_wanted = tl_pending_commands_resolve(&client->pending, event, client->inbox.arena);
    if (tl_arena_failed(client->inbox.arena))
        tl_client_fail(client, TL_ERR_MEMORY, "no memory for a reply");
    else
        apply_event(client, event);
    const tl_subscriptions *subscriptions = &client->resume_state.subscriptions;
    if (!is_wanted || client->is_shut_down)
        return false;
    if (event->kind == TL_EVENT_DESPAWNED && is_about_player(client, event))
        tl_client_end_ride(client);
    if (tl_subscriptions_is_surplus(subscriptions, event) && !changes_own_ride(client, event))
        return false;

    /* The new epoch is adopted only when the game sees the event, because every position that it
     * gave before then was based on the old location. */
    if (changes_own_ride(client, event) ||
        (event->kind == TL_EVENT_TELEPORTED && is_about_player(client, event))) {
        tl_client_place(client, event);
        return true;
    }

    /* After a rejoin the server does not filter by entity until the subscription is renewed. */
    bool is_join_event = event->kind == TL_EVENT_WELCOME || event->kind == TL_EVENT_SNAPSHOT;
    return !client->has_rejoined || !event->seq || is_join_event ||
           tl_subscriptions_match_entities(subscriptions, event);
}

/* The player's last exits can no longer come from the server, so they are synthesized first. */
static void finish_closing(tl_client *client)
{
    if (client->has_queued_last_exits) {
        tl_known_state_clear(&client->known);
        client->state = TL_CLIENT_CLOSED;
    } else {
        tl_synthetic_events_end_object(&client->synthetic, &client->known, client->entity);
        client->has_queued_last_exits = true;
    }
}

const tl_event *tl_client_poll(tl_client *client)
{
    bool found = false;
    tl_view_changes_reset(client->known.view.changes);
    while (!found && client->state != TL_CLIENT_CLOSED) {
        if (tl_synthetic_events_failed(&client->synthetic) && !client->is_shut_down)
            tl_client_fail(client, TL_ERR_MEMORY, "no memory to make up for missed events");
        else if (tl_synthetic_events_next(&client->synthetic, &client->current))
            found = process_synthetic_event(client);
        else if (client->is_shut_down)
            finish_closing(client);
        else if (client->next_event < client->inbox.count)
            found = process_server_event(client);
        else if (!tl_client_service(client))
            break;
    }
    if (!found && client->state != TL_CLIENT_CLOSED)
        tl_client_advance(client);
    return found ? &client->current : NULL;
}

const tl_value *tl_client_view_changes(tl_client *client)
{
    tl_client_view *view = &client->known.view;
    if (!view->changes)
        view->changes = tl_view_changes_create(&view->allocator);
    return tl_view_changes_names(view->changes);
}
