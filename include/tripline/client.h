/* The client SDK: a game's connection to a Tripline server. No call waits for the network. A client
 * belongs to one thread at a time, and different clients share nothing. */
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

/* Every field may be left zero, for the default that its comment gives. All strings are copied. */
typedef struct tl_client_def {
    const char *address; /* up to 32 HOST:PORTs, comma-separated; default 127.0.0.1:7777 */
    const char *name;    /* of the player's entity; by default the server chooses one */
    const char *room;    /* default "main" */
    const char *prefab;  /* default "player" */
    const tl_vec3 *pos;  /* where to start, unless the room decides; default: it does */
    double yaw;          /* degrees */
    tl_client_role role;
    /* The timeout for joining and for a silent server. The default is 10,000, except that silence
     * in a cluster times out after 2,000. */
    uint32_t timeout_ms;
    tl_allocator allocator;
    const char *token;    /* for a server with a secret; its claims override the above */
    int64_t reconnect_ms; /* how long to try reconnecting; default 120,000; negative: never */
    /* Either of these makes the client encrypt, and says which server it trusts. Without them, the
     * token's claim `srv` does both. */
    const char *fingerprint; /* of the server's key, as `tripline fingerprint` prints it */
    const char *ca_pem;      /* the text of the CA certificates that may vouch for the host */
    bool allow_plaintext;    /* lets an unencrypted client send its token beyond loopback */
    uint64_t reserved[11];
} tl_client_def;

/* Starts to join. tl_client_get_state later shows whether that has succeeded. */
TL_API tl_status tl_client_create(const tl_client_def *def, tl_client **out, tl_error *err);

/* Sends one disconnect notice and does not wait. To be sure that the server gets it, call
 * tl_client_leave first. */
TL_API void tl_client_destroy(tl_client *client);

/* Does the network I/O, and returns the next event, or NULL if there is none yet. Call it in every
 * frame until it returns NULL. The event and its contents are valid until the next poll. The poll
 * that returns NULL also advances the clock, and moves the objects in view by their motions. */
TL_API const tl_event *tl_client_poll(tl_client *client);

/* Later versions may add states. Treat an unknown one as TL_CLIENT_JOINING. */
typedef enum tl_client_state {
    TL_CLIENT_JOINING,
    TL_CLIENT_JOINED, /* from the poll that returns `welcome` */
    TL_CLIENT_LEAVING,
    TL_CLIENT_CLOSED,      /* permanently, and every event has been returned */
    TL_CLIENT_RECONNECTING /* from an `error` with code TL_ERR_NETWORK to the next `welcome` */
} tl_client_state;

TL_API tl_client_state tl_client_get_state(const tl_client *client);

/* Returns why the client is closed, or TL_OK if it is open or left through tl_client_leave. */
TL_API tl_status tl_client_failure(const tl_client *client, tl_error *err);

/* Flushes the pending commands and then disconnects. Keep polling until the client is closed. */
TL_API void tl_client_leave(tl_client *client);

/* Quits at once like tl_client_destroy, but keeps the client, whose last events can be polled. */
TL_API void tl_client_close(tl_client *client);

/* Sets the token for later reconnections. An `error` event with code TL_ERR_UNAUTHORIZED means that
 * a new token is needed. If the token's `srv` is no fingerprint, it fails and keeps the old one. */
TL_API tl_status tl_client_set_token(tl_client *client, const char *token, tl_error *err);

/* Reports the player's position. It may be called in every frame, even at rest or while joining.
 * `yaw` is in degrees, and NULL keeps the last yaw. After a TL_EVENT_TELEPORTED for the player, go
 * on from its `pos`. One follows the `welcome` if the room has chosen where the player starts.
 * While the player rides, tl_client_get_ride says what `pos` and `yaw` mean. */
TL_API tl_status tl_client_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err);

/* The two halves of tl_client_move, for a game that moves more often than it wants to send. A
 * recorded move is part of the path, so the next position that is sent brings its corners. */
TL_API tl_status tl_client_record_move(tl_client *client, tl_vec3 pos, const double *yaw,
                                       tl_error *err);
TL_API void tl_client_send_position(tl_client *client);

/* Reports that the use key was pressed on `target`, or on the newest focus if `target` is NULL. The
 * server answers with `interact`, `hold` or `denied`. */
TL_API tl_status tl_client_press(tl_client *client, const char *target, tl_error *err);

/* The same, with a `seen_tick` of the game's choice in place of tl_client_seen_tick's. */
TL_API tl_status tl_client_press_at(tl_client *client, const char *target, double seen_tick,
                                    tl_error *err);

/* Performs one of the player's `actions`. `dir` is in world space, and NULL means forward. With a
 * NULL `seen_tick`, it is that of the moving object that lies closest to this direction. The server
 * answers with `act` or `denied`. */
TL_API tl_status tl_client_act(tl_client *client, const char *name, const tl_vec3 *dir,
                               const double *seen_tick, tl_error *err);

/* Reports that the use key was released, which ends a hold. */
TL_API tl_status tl_client_release(tl_client *client, tl_error *err);

/* Sends any command, or a list of commands. Without a connection, it is queued until `welcome`. An
 * invalid command gets an `error` event. A command with an idempotency `key` is resent on each new
 * connection until it is answered. Any other command may be lost with its connection. */
TL_API tl_status tl_client_send(tl_client *client, const tl_value *command, tl_error *err);
TL_API tl_status tl_client_send_msgpack(tl_client *client, const void *bytes, size_t size,
                                        tl_error *err);

/* The remaining functions give the player's state and view as of the events returned so far.
 * Pointers are valid until the next poll. */

TL_API const char *tl_client_entity(const tl_client *client); /* NULL before `welcome` */
TL_API uint32_t tl_client_epoch(const tl_client *client);

/* Each comment says what tl_client_move gives in that mode. */
typedef enum tl_client_ride_mode {
    TL_CLIENT_RIDE_NONE, /* the player's pose in the world */
    TL_CLIENT_RIDE_SEAT, /* its yaw relative to the carrier; `pos` is ignored */
    TL_CLIENT_RIDE_WALK, /* its pose relative to the carrier */
    TL_CLIENT_RIDE_DRIVE /* the carrier's pose */
} tl_client_ride_mode;

/* The library only returns pointers to this struct, so later versions can add fields at its end. */
typedef struct tl_client_ride {
    tl_client_ride_mode mode;
    const char *carrier; /* NULL if the player does not ride, or may not see its carrier */
    /* The pose that moves go on from, as of the player's last `teleported`, `attached` or
     * `detached`. It is in the frame that `mode` gives. */
    tl_vec3 pos;
    double yaw;
} tl_client_ride;

/* Never returns NULL. */
TL_API const tl_client_ride *tl_client_get_ride(const tl_client *client);

/* Returns the tick that the game is drawing, which has a fraction. It is the server's tick as the
 * client hears of it, less the delay below. It goes back only at a `welcome` or a longer delay. */
TL_API double tl_client_tick(const tl_client *client);
TL_API double tl_client_tick_rate(const tl_client *client); /* 0 before `welcome` */

/* For a game that draws the room 0 to 10 `seconds` late, to interpolate between position reports.
 * Motions are shown that late too. Unless it is 0, every `seen_tick` is then tl_client_tick. */
TL_API tl_status tl_client_set_delay(tl_client *client, double seconds, tl_error *err);

/* Returns the `seen_tick` for a press on `target`: the tick of the pose that the view shows for it.
 * For NULL, it is that of the moving object nearest to the player. It is negative, and a press has
 * none, if the view shows no movement: it has no motion, no positions and no delay. */
TL_API double tl_client_seen_tick(const tl_client *client, const char *target);

/* Returns the triggers that the player is inside, oldest first, and NULL after the last. */
TL_API const char *tl_client_inside(const tl_client *client, size_t index);
TL_API bool tl_client_is_inside(const tl_client *client, const char *trigger);

/* The library only returns pointers to this struct, so later versions can add fields at its end. */
typedef struct tl_client_focus {
    const char *target, *interactor;
    const char *prompt; /* or NULL */
    double hold;        /* seconds for which the use key must stay down */
    int32_t index;
} tl_client_focus;

/* Returns what the player has in focus, newest first, and NULL after the last. */
TL_API const tl_client_focus *tl_client_focused(const tl_client *client, size_t index);

/* An object in the player's view. The library only returns pointers to this struct, so later
 * versions can add fields at its end. */
typedef struct tl_client_object {
    const char *entity;
    const char *prefab, *parent; /* or NULL */
    uint64_t revision;           /* a new number whenever anything but its pose changes */
    tl_vec3 pos;
    double yaw;    /* degrees */
    double rot[4]; /* x, y, z, w */
    bool has_pos;  /* false while it is nowhere */
    bool enabled;
    bool used;            /* its interactable is used up, for this player */
    tl_value tags;        /* a list of text */
    tl_value vars;        /* a map of those that the player may see */
    tl_value inside;      /* a list of the names of the triggers that it is in, oldest first */
    tl_value focused;     /* a list of the names of the targets that it focuses, newest first */
    tl_value description; /* a map of its other keys, such as `shape`, `radius` and `solid` */

    tl_vec3 scale;    /* in the world, like `pos` and `rot` */
    double pose_tick; /* the tick that the pose is from */
    tl_client_ride_mode mode;
    const char *carrier; /* NULL if it does not ride, or the player may not see its carrier */
    tl_vec3 local_pos;   /* These two are as last reported, relative to its carrier or parent. */
    double local_yaw;
} tl_client_object;

/* The objects in view include the player, but not the world file's static objects until they are
 * configured. A backend has none. They are in no particular order, and NULL follows the last. To
 * see the moves that no `motion` makes, send a `subscribe` with `positions`. */
TL_API size_t tl_client_visible_count(const tl_client *client);
TL_API const tl_client_object *tl_client_visible(const tl_client *client, size_t index);

/* Returns NULL if no object of this name is in view. */
TL_API const tl_client_object *tl_client_find_visible(const tl_client *client, const char *name);

typedef struct tl_client_pose {
    tl_vec3 pos;
    double yaw;    /* degrees */
    double rot[4]; /* x, y, z, w */
    tl_vec3 scale;
} tl_client_pose;

/* Gives an object's pose in the world at any tick, by its own motion and those of what carries it.
 * What only position reports move stays as last reported. Returns false if the object is not in
 * view or is nowhere, or if `tick` is not finite. */
TL_API bool tl_client_pose_at(const tl_client *client, const char *name, double tick,
                              tl_client_pose *out);

/* Returns the details of an item of the object's `focused`, and NULL after the last. */
TL_API const tl_client_focus *tl_client_object_focused(const tl_client_object *object,
                                                       size_t index);

/* Returns a number that grows whenever an object comes, goes or gets a new `revision`, or the
 * player's triggers or focuses change. A poll can do that and return NULL, after a `subscribe`. */
TL_API uint64_t tl_client_view_revision(const tl_client *client);

/* For a game that keeps a copy of the view. Returns a list of the names of the objects that the
 * last poll added, changed, moved or removed, even if it returned no event. A name may repeat. NULL
 * means that any object may have changed, as at the first call and after a snapshot. */
TL_API const tl_value *tl_client_view_changes(tl_client *client);

#ifdef __cplusplus
}
#endif

#endif
