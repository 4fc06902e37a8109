/* A game's connection to a Tripline server. No call waits for the network.
 * A client belongs to one thread at a time; different clients share nothing. */
#ifndef TRIPLINE_CLIENT_H
#define TRIPLINE_CLIENT_H

#include <tripline/event.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tl_client tl_client;

typedef enum tl_client_role {
    TL_CLIENT_PLAYER,
    TL_CLIENT_BACKEND,
    TL_CLIENT_OBSERVER /* a player whose entity a backend spawns and moves */
} tl_client_role;

/* Every field may be left zero. Nothing is borrowed. */
typedef struct tl_client_def {
    const char *address; /* HOST:PORT, or up to 32 with commas between; 127.0.0.1:7777 */
    const char *name;    /* of the player's entity; the server makes one up */
    const char *room;    /* main */
    const char *prefab;  /* player */
    const tl_vec3 *pos;  /* where the player starts; nowhere, until its first move */
    double yaw;          /* degrees */
    tl_client_role role;
    uint32_t timeout_ms; /* for joining, and for silence; 10,000. In a cluster, silence: 2,000 */
    tl_allocator allocator;
    const char *token;    /* for a server with a secret; its claims overrule the fields above */
    int64_t reconnect_ms; /* for how long it tries to regain a lost link; 120,000. Below 0: never */
    uint64_t reserved[14];
} tl_client_def;

/* Begins to join. Whether that works shows later, in tl_client_get_state. */
TL_API tl_status tl_client_create(const tl_client_def *def, tl_client **out, tl_error *err);

/* Tells the server once, without waiting. To be sure that it hears, call tl_client_leave first. */
TL_API void tl_client_destroy(tl_client *client);

/* Does the network's work and returns the next event, or NULL when there is none for now. Call it
 * until NULL in every frame. The event and all that it points to last until the next poll. */
TL_API const tl_event *tl_client_poll(tl_client *client);

/* More states may come: treat one that you do not know as JOINING. */
typedef enum tl_client_state {
    TL_CLIENT_JOINING,
    TL_CLIENT_JOINED, /* from the poll that returns `welcome` */
    TL_CLIENT_LEAVING,
    TL_CLIENT_CLOSED,      /* for good, and every event has been handed over */
    TL_CLIENT_RECONNECTING /* from an `error` with code TL_ERR_NETWORK to the next `welcome` */
} tl_client_state;

TL_API tl_client_state tl_client_get_state(const tl_client *client);

/* Why the client is closed. TL_OK while it is not, and after tl_client_leave. */
TL_API tl_status tl_client_failure(const tl_client *client, tl_error *err);

/* Delivers what was sent and then disconnects. Keep polling until the client is closed. */
TL_API void tl_client_leave(tl_client *client);

/* For later tries at reconnecting. An `error` with code TL_ERR_UNAUTHORIZED asks for one. */
TL_API tl_status tl_client_set_token(tl_client *client, const char *token, tl_error *err);

/* Says where the player is. It may be called in every frame, also at rest and while joining.
 * `yaw` is in degrees; NULL keeps the last one. */
TL_API tl_status tl_client_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err);

/* The use key went down: on `target`, or with NULL on the newest focus. The answer is `interact`,
 * `hold` or `denied`. */
TL_API tl_status tl_client_press(tl_client *client, const char *target, tl_error *err);

/* The use key came up, which ends a hold. */
TL_API tl_status tl_client_release(tl_client *client, tl_error *err);

/* Any command, or a list of them. What is sent without a link goes out after `welcome`. The server
 * checks it, and answers a bad one with an `error` event. One with a `key` is sent again over each
 * new link until it is answered; any other may be lost with its link. */
TL_API tl_status tl_client_send(tl_client *client, const tl_value *command, tl_error *err);
TL_API tl_status tl_client_send_msgpack(tl_client *client, const void *bytes, size_t size,
                                        tl_error *err);

/* The view: what is true of the player after the events handed over so far.
 * Pointers last until the next poll. */

TL_API const char *tl_client_entity(const tl_client *client); /* NULL before `welcome` */
TL_API uint32_t tl_client_epoch(const tl_client *client);

/* The triggers that it is inside, oldest first; NULL past the last. */
TL_API const char *tl_client_inside(const tl_client *client, size_t index);
TL_API bool tl_client_is_inside(const tl_client *client, const char *trigger);

/* Only ever handed out by pointer, so it can grow at its end. */
typedef struct tl_client_focus {
    const char *target, *interactor;
    const char *prompt; /* or NULL */
    double hold;        /* seconds for which the key must stay down */
    int32_t index;
} tl_client_focus;

/* What it is focusing, newest first; NULL past the last. */
TL_API const tl_client_focus *tl_client_focused(const tl_client *client, size_t index);

#ifdef __cplusplus
}
#endif

#endif
