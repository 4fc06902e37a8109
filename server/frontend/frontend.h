/* The front end stands between the transports and the room workers. It gives each connection a
 * session, reads the hello to find the session's room, and then passes packets both ways. It runs
 * on the main thread, talks to room workers only by messages, and never waits for one. */
#pragma once

#include "frontend/connection.h"
#include "room/worker.h"

struct tl_cluster;
struct tl_world_override;

/* Also starts the room workers, which take over `main_world`. In a cluster it must be NULL. */
tl_frontend *tl_frontend_create(uv_loop_t *loop, tl_room_services services, tl_world *main_world,
                                struct tl_cluster *cluster);

/* Disconnects the room's clients after their exit events, and erases the stored room. The room need
 * not be open, or exist. Unless the call fails, `done` is called once the deletion is durable, or
 * with TL_ERR_STORAGE if the server stops or loses the room first. In a cluster, call this and
 * tl_frontend_assign_world only from the callback of a successful room lookup. */
typedef void tl_deletion_callback(void *context, tl_status status);
tl_status tl_frontend_delete_room(tl_frontend *frontend, const char *name,
                                  tl_deletion_callback *done, void *context, tl_error *err);

/* Overrides a room's world file, taking ownership of `override`. The connection must not have sent
 * its hello yet, and is disconnected if the room cannot apply the change. Without storage, the room
 * then stays open until it is deleted. */
tl_status tl_frontend_assign_world(tl_frontend *frontend, tl_connection *connection,
                                   const char *name, struct tl_world_override *override,
                                   tl_error *err);

/* Applies a reloaded world file to every room without an override. Only one reload may run at a
 * time, and none after tl_frontend_stop. After `done`, the old level and revision may be freed. */
void tl_frontend_reload(tl_frontend *frontend, tl_reload_message reload,
                        void (*done)(void *context), void *context);

/* Records why a reload was refused, for backends to ask. It takes ownership of `lines`, and NULL
 * means that the world file is valid again. */
void tl_frontend_set_world_faults(tl_frontend *frontend, char *lines);

/* Sends every client its last events and a `shutdown` error, or in a cluster a redirect. `done` is
 * called once all connections are closing. Then join the workers, close the loop, and destroy. */
void tl_frontend_stop(tl_frontend *frontend, void (*done)(void *context), void *context);
void tl_frontend_join_workers(tl_frontend *frontend);
void tl_frontend_destroy(tl_frontend *frontend);
