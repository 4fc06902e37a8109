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

/* One update of the cache, from tl_judging_begin to tl_judging_end. */
typedef struct tl_judging {
    tl_view_slack slack; /* of the verdicts so far */
    tl_view_slack kept;  /* of the earlier verdicts */
    double first_expiry; /* of those that it has returned again, if `has_kept` */
    bool has_kept;
    bool keeps_verdicts; /* those that have not expired still hold */
    bool is_rigid;       /* the cache can follow the interactor's pose */
} tl_judging;

tl_judging tl_judging_begin(const tl_world *world, tl_interactor *interactor);
/* Returns the presence's earlier verdict if that still holds, or else judges it. */
tl_cause tl_judging_verdict(tl_world *world, const tl_interactor *interactor, tl_judging *judging,
                            tl_presence *presence);
void tl_judging_end(const tl_world *world, tl_interactor *interactor, const tl_judging *judging);

/* candidate.c. The same as tl_evaluate_candidate, and narrows `slack` to how long that holds. */
tl_cause tl_judge_candidate(tl_world *world, const tl_interactor *interactor,
                            const tl_presence *presence, tl_view_slack *slack);

/* focus.c. The same as tl_remove_candidate, for a loss that the focus cache already knows of. */
void tl_lose_candidate(tl_world *world, tl_interactor *interactor, tl_entity *target,
                       tl_reason reason);
