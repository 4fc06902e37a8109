/* Decides when an interactor's candidates must be judged again, and which of them. A change only
 * marks the interactor as dirty, and its focus is chosen once all changes of that instant are
 * known. Only the world's thread calls these functions. */
#pragma once

#include "rules/rules.h"

/* focus_updates.c. Queueing keeps the focus cache, unlike tl_mark_focus_dirty. */
void tl_queue_focus_update(tl_world *world, tl_interactor *interactor);
void tl_mark_target_changed(tl_world *world, tl_interactor *interactor, tl_entity *target);
void tl_poll_interactor(tl_world *world, tl_interactor *interactor); /* at the end of the tick */
bool tl_target_needs_poll(const tl_world *world, const tl_interactor *interactor,
                          const tl_entity *target);

/* focus_cache.c. Whether every verdict still holds, except that on cache.changed. */
bool tl_focus_cache_holds(const tl_world *world, const tl_interactor *interactor);
/* Makes the cache count from now. Call it after judging some targets, which have left `slack`. */
void tl_focus_cache_update(const tl_world *world, tl_interactor *interactor, tl_view_slack slack);

/* Returns unlimited slack, with the last verdict on sight if that still holds. */
tl_view_slack tl_focus_cache_begin(const tl_world *world, const tl_interactor *interactor);

/* candidate.c. The same as tl_evaluate_candidate, and narrows `slack` to how long that holds. */
tl_cause tl_judge_candidate(tl_world *world, const tl_interactor *interactor,
                            const tl_presence *presence, tl_view_slack *slack);

/* focus.c. The same as tl_remove_candidate, for a loss that the focus cache already knows of. */
void tl_lose_candidate(tl_world *world, tl_interactor *interactor, tl_entity *target,
                       tl_reason reason);
