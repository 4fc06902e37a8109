#include "bots/range_checker.h"

#include "bots/util/alloc.h"
#include <inttypes.h>

/* A view is brought up to date at the end of a tick, which may be after the `ok`. */
enum { SETTLING_TICKS = 3 };

#define DEFAULT_CELL_METRES 50.0 /* where range decides nothing */

static double least_distance(bot_aabb a, bot_aabb b)
{
    bot_aabb offsets = {vec_sub(a.low, b.high), vec_sub(a.high, b.low)};
    return vec_length(aabb_clamp(offsets, (tl_vec3){0}));
}

static double greatest_distance(bot_aabb a, bot_aabb b)
{
    tl_vec3 up = vec_sub(a.high, b.low), down = vec_sub(b.high, a.low);
    return vec_length((tl_vec3){max_of(up.x, down.x), max_of(up.y, down.y), max_of(up.z, down.z)});
}

static bot_range range_between(const bot_range_checker *a, const bot_range_checker *b)
{
    const bot_world *world = a->view->world;
    return a->team && strcmp(a->team, b->team) == 0 ? world->team_range : world->range;
}

static void judge(const bot_range_checker *self, bot_aabb box)
{
    const bot_sight_sample *sample = &self->sample;
    const bot_world *world = self->view->world;
    bot_counters *counters = self->view->counters;
    double least = least_distance(box, sample->viewer_box);
    double greatest = greatest_distance(box, sample->viewer_box);
    bot_range range = range_between(self, sample->viewer);
    bool must_see = greatest < range.seen_within;
    if (!must_see && least <= range.unseen_beyond)
        return;
    if (sample->is_seen != must_see && bot_world_is_outdated(world))
        return;
    counters->range_checks++;
    if (sample->is_seen == must_see)
        return;
    ++*(must_see ? &counters->missing : &counters->unexpected);
    bot_report_problem(counters, sample->viewer->view->name,
                       "%s %s in tick %" PRIu64 ", %.1f to %.1f m away",
                       must_see ? "does not see" : "should not see",
                       tl_quote(self->view->name).text, sample->tick, least, greatest);
}

static bool has_settled(const bot_range_checker *self, uint64_t tick)
{
    return self->confirmed_tick > 0 && self->confirmed_tick + SETTLING_TICKS <= tick;
}

static void take_sample(const bot_range_checker *self, bot_range_checker *other, uint64_t tick,
                        bot_aabb box)
{
    if (other && other != self && !other->sample.viewer && has_settled(other, tick))
        other->sample = (bot_sight_sample){
            self, tick, box, .is_seen = tl_view_find(&self->view->known.view, other->view->name)};
}

static bool has_name(const void *checker, const void *name)
{
    return strcmp(((const bot_range_checker *)checker)->view->name, name) == 0;
}

/* Returns NULL if the object that it picks is not one of these bots. */
static bot_range_checker *pick_from_view(const bot_range_checker *self, uint64_t random)
{
    const tl_client_view *view = &self->view->known.view;
    size_t count = tl_view_count(view);
    if (count == 0)
        return NULL;
    const char *name = tl_view_at(view, random % count)->entity;
    return tl_table_find(&self->crowd->by_name, tl_hash_text(name), has_name, name);
}

static bot_range_checker **cell_at(const bot_range_checker *self, tl_vec3 pos)
{
    double range = self->view->world->range.seen_within;
    double side = isfinite(range) ? max_of(range, 1) : DEFAULT_CELL_METRES;
    const int64_t cell[] = {(int64_t)floor(pos.x / side + 0.5), (int64_t)floor(pos.y / side + 0.5),
                            (int64_t)floor(pos.z / side + 0.5)};
    return &self->crowd->cells[tl_hash(cell, sizeof cell) % self->crowd->cell_count];
}

/* A bot in view shows one that failed to disappear, and a neighbour one that failed to appear. */
static void sample_others(bot_range_checker *self, uint64_t tick, tl_vec3 pos, bot_aabb box)
{
    uint64_t random = tl_hash_pair(tick, tl_hash_text(self->view->name));
    bot_range_checker **cell = cell_at(self, pos);
    if (has_settled(self, tick) && !self->view->is_dropped) {
        take_sample(self, *cell, tick, box);
        take_sample(self, pick_from_view(self, random), tick, box);
    }
    *cell = self;
}

void bot_range_checker_on_confirmed(bot_range_checker *self, uint64_t tick, tl_vec3 pos,
                                    bot_aabb box)
{
    if (!self->is_listed)
        tl_table_add(bot_allocator, &self->crowd->by_name, tl_hash_text(self->view->name), self);
    self->is_listed = true;
    /* A sample of a later tick waits, because this `ok` was slow. */
    if (self->sample.viewer && self->sample.tick < tick) {
        if (has_settled(self, self->sample.tick))
            judge(self, box);
        self->sample.viewer = NULL;
    }
    sample_others(self, tick, pos, box);
    self->confirmed_tick = tick;
}

void bot_range_checker_reset(bot_range_checker *self)
{
    if (self->is_listed)
        tl_table_remove(&self->crowd->by_name, tl_hash_text(self->view->name), self);
    *self = (bot_range_checker){.crowd = self->crowd, .view = self->view, .team = self->team};
}
