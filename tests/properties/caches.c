/* Rigid groups, neighbour lists and focus caches change nothing that a host can observe. */
#include "caches/generator.h"
#include "space/neighbours.h"

/* These tallies count the moves that have used a cache of each kind. */
enum { GROUP_MOVES, NEIGHBOUR_LISTS, SPARED_VIEWS, CACHE_KINDS };

typedef struct room {
    fixture fix;
    const tl_value *level;
    uint64_t loaded_tick;
    tl_viewer *viewers[WALKERS];
    tl_value heard[WALKERS]; /* by each viewer in this tick */
} room;

static void count_uses(const tl_world *world, uint64_t uses[CACHE_KINDS])
{
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++) {
        const tl_entity_motion *motion = &world->entities.motions.items[slot];
        const tl_entity *entity = tl_entity_at(world, slot);
        if (!entity->name || tl_moved_tick_of(world, entity) != world->tick - 1)
            continue;
        uses[GROUP_MOVES] += motion->role == TL_GROUP_ROOT && motion->moved_linearly;
        uses[NEIGHBOUR_LISTS] +=
            motion->has_neighbours && tl_neighbours_of(world, slot)->distances[0] < INFINITY;
        const tl_interactor *interactor = tl_interactor_of(entity);
        const tl_focus_cache *cache = interactor ? &interactor->cache : &(tl_focus_cache){0};
        uses[SPARED_VIEWS] += cache->is_valid && cache->slack.depends_on_pose &&
                              !tl_vec3_equal(cache->pos, tl_root_motion(world, slot)->pos);
    }
}

static void add_viewers(room *self)
{
    for (int i = 0; i < WALKERS; i++)
        self->viewers[i] = tl_viewer_create(
            self->fix.world, &(tl_viewer_def){walker_names[i], .owner = &self->heard[i]});
}

static void save_and_load(room *self)
{
    fixture_reopen(&self->fix, self->level);
    self->loaded_tick = tl_world_tick(self->fix.world);
    add_viewers(self);
}

static void hear(void *context, const tl_event *event, tl_viewer *const *viewers, uint32_t count)
{
    tl_arena *arena = context;
    tl_value value = tl_event_to_value(arena, event);
    for (uint32_t i = 0; i < count; i++)
        tl_list_add(arena, tl_viewer_owner(viewers[i]), tl_value_copy(arena, &value));
}

static void ignore_event(void *context, size_t index)
{
    (void)context, (void)index;
}

typedef struct position_report {
    fixture *fix;
    tl_value poses; /* by name, because a report's order means nothing */
} position_report;

static void report_position(void *context, tl_entity_id entity)
{
    position_report *report = context;
    tl_arena *arena = report->fix->arena;
    tl_entity_location at;
    if (tl_world_locate(report->fix->world, entity, &at))
        tl_map_add(arena, &report->poses, at.name,
                   TL_MAP_OF(arena, {"pos", tl_vector(arena, at.pos)}, {"yaw", tl_float(at.yaw)},
                             {"tick", tl_int((int64_t)at.moved_tick)}));
}

/* Steps, and returns what each viewer is told. */
static tl_value step_and_route(room *self)
{
    fixture *fix = &self->fix;
    fixture_step(fix);
    for (int i = 0; i < WALKERS; i++)
        self->heard[i] = tl_list();
    tl_world_route_events(fix->world, &(tl_event_sink){hear, ignore_event, fix->arena, UINT64_MAX});
    tl_value told = tl_map();
    for (int i = 0; i < WALKERS; i++) {
        position_report report = {fix, tl_map()};
        tl_world_each_moved(fix->world, self->viewers[i], tl_world_tick(fix->world) - 1,
                            report_position, &report);
        tl_map_add(fix->arena, &told, walker_names[i],
                   TL_MAP_OF(fix->arena, {"events", self->heard[i]}, {"moved", report.poses}));
    }
    return told;
}

static void compare_snapshots(fixture *one, fixture *other)
{
    tl_value snapshots[] = {tl_world_snapshot(one->world, one->arena, NULL),
                            tl_world_snapshot(other->world, other->arena, NULL)};
    compare_maps(&snapshots[0], &snapshots[1]);
}

static void play_line(room *cached, room *plain, const tl_value *line)
{
    if (is_op(line, "checkpoint")) {
        save_and_load(cached);
        if (tl_get(line, "of_both")) {
            save_and_load(plain);
            tl_world_avoid_caches(plain->fix.world);
        }
    } else if (is_op(line, "peek")) {
        compare_snapshots(&cached->fix, &plain->fix);
    } else if (is_change(line)) {
        if (apply_change(&cached->fix, &cached->level, line) != TL_OK ||
            apply_change(&plain->fix, &plain->level, line) != TL_OK)
            fail_case("a change fails");
    } else if (fixture_submit(&cached->fix, line) != fixture_submit(&plain->fix, line)) {
        fail_case("only one world refuses a command");
    }
}

static void play_with_and_without_caches(const test_case *input)
{
    room cached = {.level = &input->world}, plain = cached;
    fixture_open(&cached.fix, input, (tl_workers){0});
    fixture_open(&plain.fix, input, (tl_workers){0});
    tl_world_avoid_caches(plain.fix.world);
    add_viewers(&cached);
    add_viewers(&plain);
    uint64_t plain_uses[CACHE_KINDS] = {0};
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick)
            play_line(&cached, &plain, line);
        tl_value told[] = {step_and_route(&cached), step_and_route(&plain)};
        compare_events(&cached.fix, &plain.fix);
        if (cached.loaded_tick == plain.loaded_tick) /* views are not saved */
            compare_maps(&told[0], &told[1]);
        compare_states(&cached.fix, &plain.fix);
        count_uses(cached.fix.world, tallies);
        count_uses(plain.fix.world, plain_uses);
        count_checked(1);
    }
    if (plain_uses[GROUP_MOVES] || plain_uses[NEIGHBOUR_LISTS] || plain_uses[SPARED_VIEWS])
        fail_case("the plain world has used a cache");
    fixture_close(&cached.fix);
    fixture_close(&plain.fix);
}

START_TEST(caches_change_no_event_view_or_saved_state)
{
    uint64_t ticks = check_property(generate_walks, play_with_and_without_caches, 40);
    ck_assert_uint_ge(ticks, 6000);
    ck_assert_uint_gt(tallies[GROUP_MOVES], 20000);
    ck_assert_uint_gt(tallies[NEIGHBOUR_LISTS], 20000);
    ck_assert_uint_gt(tallies[SPARED_VIEWS], 1200);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, caches_change_no_event_view_or_saved_state);
}
