/* Finds the rooms of runs that have ended. They owe exits, and events to the stream and the
 * webhook, so they are opened even if nobody asks for them. */
#pragma once

#include "cluster/cluster.h"

typedef struct tl_survey tl_survey;

/* `adopt` is called on the loop, and again each second until the room has a new owner. */
tl_survey *tl_survey_create(tl_cluster *cluster, void (*adopt)(void *context, const char *room),
                            void *context);
void tl_survey_tend(tl_survey *survey);    /* several times a second */
void tl_survey_destroy(tl_survey *survey); /* once the clerks have stopped */
