/* Threads to lend to whichever room asks first. They sleep unless a room is big enough to ask. */
#pragma once

#include <tripline/tripline.h>

typedef struct tl_crew tl_crew;

/* `threads` includes the borrower's own, so 1 starts none. */
tl_crew *tl_crew_start(uint32_t threads);
void tl_crew_stop(tl_crew *crew);

/* For any number of worlds on any threads. One that finds the crew busy does its own work. */
tl_workers tl_crew_workers(tl_crew *crew);
