/* In a cluster: the rooms that this node has, seeks or is giving up. A room is listed only while
 * its tenure has a book. Only the gate's thread uses these. */
#pragma once

#include "cluster/janitor.h"
#include "cluster/leases.h"
#include "cluster/room_lookup.h"
#include "cluster/survey.h"
#include "frontend/sessions.h"

typedef struct tl_tenure tl_tenure;

struct tl_tenures {
    tl_task handover;
    tl_gate *gate;
    tl_cluster *cluster;
    tl_name_map by_name;
    TL_ARRAY(tl_tenure *) all;
    uint32_t taking; /* rooms that will soon be listed */
    uint32_t tasks;  /* that the clerks have for tenures and petitions */
    uv_timer_t timer;
    uint64_t beats;
    tl_survey *survey;
    tl_janitor janitor;
    enum { TL_SERVING, TL_DRAINING, TL_DRAINED, TL_HANDING_OVER, TL_HANDED_OVER } stage;
};

/* tenures.c */
tl_tenures *tl_tenures_create(tl_gate *gate, tl_cluster *cluster, uv_loop_t *loop);
void tl_tenures_destroy(tl_tenures *tenures);

/* Whether a room may be entered now. */
bool tl_tenures_hold(tl_tenures *tenures, const char *room);
struct tl_book *tl_tenures_book(const tl_tenures *tenures, const char *room); /* of such a room */
bool tl_tenures_was_deleted(const tl_tenures *tenures, const char *room);     /* by any node */

/* It hears from tl_petition_hear whose the room is, perhaps at once. */
void tl_tenures_seek(tl_tenures *tenures, tl_petition *petition);
void tl_tenures_tend(tl_tenures *tenures);
void tl_tenures_save_deliveries(tl_tenures *tenures); /* how far the webhook has got */

/* A task's `done` ends by calling the second. */
void tl_tenures_assign(tl_tenures *tenures, size_t desk, tl_task *task);
void tl_tenures_count_done(tl_tenures *tenures);

/* handover.c: from the first, petitions wait. After the second, once all rooms have ended, the node
 * resigns and sends them elsewhere, and the gate's `stopped` is called. */
void tl_handover_begin(tl_tenures *tenures);
void tl_handover_finish(tl_tenures *tenures);
void tl_handover_go_on(tl_tenures *tenures);
