/* The gate stands between the transports and the rooms. It seats connections, reads their hello to
 * find their room, and then passes bytes both ways. It never waits for a room. */
#pragma once

#include "auth/access.h"
#include "common/config.h"
#include "common/mailbox.h"
#include "frontend/connection.h"
#include <tripline/tripline.h>

struct tl_own_world;
struct tl_cluster;

/* All but the world must outlive the gate. */
typedef struct tl_frontend_setup {
    const tl_config *config;
    tl_access *access;             /* NULL without a secret */
    struct tl_storage *storage;    /* NULL without --data or --nats */
    struct tl_webhook *webhook;    /* NULL without --webhook */
    const tl_world_def *world_def; /* of every room */
    tl_world *first_world;         /* taken over, for the room `main`; NULL in a cluster */
    struct tl_cluster *cluster;    /* NULL without --nats */
} tl_frontend_setup;

/* Starts the rooms' threads. */
tl_frontend *tl_frontend_create(uv_loop_t *loop, const tl_frontend_setup *def);

/* In a cluster, call the next two from the answer to a petition for the room. */

/* Those in the room get their exits and are dismissed, and all that is stored of it is forgotten:
 * the next hello makes a new incarnation. The room need not be open, or exist. Unless this fails,
 * `done` is called once that is durable, or with TL_ERR_STORAGE if the server stops before. */
typedef void tl_deletion_callback(void *context, tl_status status);
tl_status tl_frontend_delete_room(tl_frontend *frontend, const char *name,
                                  tl_deletion_callback *done, void *context, tl_error *err);

/* Gives a room a world file of its own, taking that over. The link has yet to say hello, and is
 * dismissed if the room cannot take the change. Without storage the room stays until it is deleted.
 */
tl_status tl_frontend_assign_world(tl_frontend *frontend, tl_connection *connection,
                                   const char *name, struct tl_own_world *own, tl_error *err);

/* Takes every other room to a new level. One at a time, and not after tl_frontend_stop. Once `done`
 * is called, the old level and the revision may be freed. */
void tl_frontend_reload(tl_frontend *frontend, tl_reload_message reload,
                        void (*done)(void *context), void *context);

/* Every client gets its last events and a goodbye, or in a cluster a redirect. `done` is called
 * once all links are closing. */
void tl_frontend_stop(tl_frontend *frontend, void (*done)(void *context), void *context);

/* After `done`: join the threads, close the loop, and then destroy. */
void tl_frontend_join_workers(tl_frontend *frontend);
void tl_frontend_destroy(tl_frontend *frontend);
