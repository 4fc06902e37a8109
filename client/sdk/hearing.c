/* Handing events over. The client learns from each at the moment that its game does. */
#include "sdk/state.h"

#include <stdio.h>

static void keep_text(char *out, size_t size, const char *text)
{
    snprintf(out, size, "%s", text ? text : "");
}

static void set_bookmark(tl_client *client, const tl_event *welcome)
{
    tl_bookmark *bookmark = &client->bookmark;
    const char *incarnation = tl_as_text(tl_get(welcome->details, "incarnation"));
    bool restarted = incarnation && strcmp(incarnation, bookmark->incarnation) != 0;
    if (client->returned)
        client->gap_reason = restarted ? TL_REASON_RESTART : TL_REASON_DISCONNECTED;
    keep_text(client->entity, sizeof client->entity, welcome->entity);
    keep_text(bookmark->incarnation, sizeof bookmark->incarnation, incarnation);
    keep_text(bookmark->resume, sizeof bookmark->resume,
              tl_as_text(tl_get(welcome->details, "resume")));
    bookmark->is_backends = !welcome->entity;
    bookmark->seq = welcome->seq;
}

/* An entity that has waited for its player took no notice of the hello's position. It follows the
 * game, unless it has jumped meanwhile or the game never knew where it was. A new entity has a
 * `pos` only if the room has put it where it remembers the player, and then the game must follow.
 */
static void note_position(tl_client *client, const tl_event *welcome)
{
    tl_motion *motion = &client->motion;
    bool resumed = tl_is_set(welcome->details, "resumed");
    const tl_value *pos = tl_get(welcome->details, "pos");
    bool placed = pos && pos->kind == TL_LIST && pos->size == 3;
    if (!placed || (resumed && client->returned && welcome->epoch == motion->position.epoch)) {
        motion->position.epoch = welcome->epoch;
        motion->unsettled |= resumed && motion->placed;
        return;
    }
    motion->unsettled = false;
    tl_amends_add(
        &client->amends,
        (tl_event){.kind = TL_EVENT_TELEPORTED,
                   .reason = TL_REASON_TELEPORT,
                   .entity = client->entity,
                   .epoch = welcome->epoch,
                   .pos = {tl_as_number(&pos->items[0], 0), tl_as_number(&pos->items[1], 0),
                           tl_as_number(&pos->items[2], 0)},
                   .yaw = tl_as_number(tl_get(welcome->details, "yaw"), 0)});
}

static bool note_welcome(tl_client *client, const tl_event *welcome)
{
    if (client->state != TL_CLIENT_JOINING && client->state != TL_CLIENT_RECONNECTING)
        return true;
    client->returned = client->state == TL_CLIENT_RECONNECTING;
    client->state = TL_CLIENT_JOINED;
    client->failure = TL_OK;
    tl_client_replace_text(client, &client->pass, NULL);
    set_bookmark(client, welcome);
    note_position(client, welcome);
    tl_client_settle(client, true);
    if (client->returned && !tl_client_send_again(client))
        return false;
    tl_client_send_waiting(client);
    return true;
}

/* Moves get the new epoch only now that the game learns of the jump, since all that it has said
 * until now was about the old place. */
static void note_teleport(tl_client *client, const tl_event *event)
{
    if (!event->entity || strcmp(event->entity, client->entity) != 0)
        return;
    tl_motion *motion = &client->motion;
    motion->position = (tl_position){.pos = event->pos, .epoch = event->epoch};
    motion->placed = client->def.role == TL_CLIENT_PLAYER;
    motion->unsettled = motion->moved_since_press = false;
}

static void note(tl_client *client, const tl_event *event)
{
    if (event->seq > client->bookmark.seq)
        client->bookmark.seq = event->seq;
    if (event->kind == TL_EVENT_TELEPORTED)
        note_teleport(client, event);
    bool had_memory = (event->kind != TL_EVENT_WELCOME || note_welcome(client, event)) &&
                      tl_view_apply(&client->view, client->entity, event) &&
                      tl_facts_apply(&client->facts, client->entity, event);
    if (!had_memory)
        tl_client_give_up(client, TL_ERR_MEMORY, "no memory to keep track of events");
}

/* Each of the next two says whether the game is to have `current`. */

static bool take_amend(tl_client *client)
{
    const tl_event *event = &client->current;
    const tl_wishes *wishes = &client->bookmark.wishes;
    note(client, event);
    return event->kind == TL_EVENT_ERROR ||
           (tl_wishes_cover_kind(wishes, event->kind) && tl_wishes_cover_names(wishes, event));
}

static bool take_news(tl_client *client)
{
    tl_event *event = &client->current;
    *event = client->inbox.events[client->handed_over];
    client->amends.tick = event->tick;
    if (event->kind == TL_EVENT_SNAPSHOT && client->gap_reason) {
        tl_amends_reconcile(&client->amends, &client->facts, client->entity, event,
                            client->gap_reason);
        client->gap_reason = TL_REASON_NONE;
        return false; /* its turn comes after the amends */
    }
    client->handed_over++;
    if (event->kind == TL_EVENT_REDIRECT) {
        client->handed_over = client->inbox.count; /* it is the link's last word */
        tl_client_follow(client, event);
        return false;
    }
    if (event->kind == TL_EVENT_ERROR) {
        client->call.last_error =
            tl_fail(&client->call.last_message, event->code ? event->code : TL_ERR_UNKNOWN, "%s",
                    event->message ? event->message : "the server gave no cause");
        if (tl_client_gets_round(client, event->code))
            return false;
    }
    bool is_wanted = tl_unanswered_settle(&client->unanswered, event, client->inbox.arena);
    if (tl_arena_failed(client->inbox.arena))
        tl_client_give_up(client, TL_ERR_MEMORY, "no memory for a reply");
    else
        note(client, event);
    if (!is_wanted || client->ended)
        return false;

    /* A server cannot narrow by entities until the subscription is renewed. */
    bool is_greeting = event->kind == TL_EVENT_WELCOME || event->kind == TL_EVENT_SNAPSHOT;
    return !client->returned || !event->seq || is_greeting ||
           tl_wishes_cover_names(&client->bookmark.wishes, event);
}

/* No server will tell of the player's last exits, so those come first. */
static void wind_up(tl_client *client)
{
    tl_amends_part(&client->amends, &client->facts, client->entity);
    tl_facts_clear(&client->facts);
    if (client->amends.queue.size > 0)
        return;
    tl_view_clear(&client->view);
    client->state = TL_CLIENT_CLOSED;
}

const tl_event *tl_client_poll(tl_client *client)
{
    bool found = false;
    while (!found && client->state != TL_CLIENT_CLOSED) {
        if (tl_amends_failed(&client->amends) && !client->ended)
            tl_client_give_up(client, TL_ERR_MEMORY, "no memory to make up for missed events");
        else if (tl_amends_next(&client->amends, &client->current))
            found = take_amend(client);
        else if (client->ended)
            wind_up(client);
        else if (client->handed_over < client->inbox.count)
            found = take_news(client);
        else if (!tl_client_serve(client))
            break;
    }
    return found ? &client->current : NULL;
}
