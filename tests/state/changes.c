#include "state/changes.h"

static const tl_value *find_entity(const tl_value *entities, const tl_value *name)
{
    EACH_ITEM (entity, entities)
        if (tl_value_equal(tl_get(entity, "name"), name))
            return entity;
    return NULL;
}

static tl_value swap_random_key(generator *gen, const tl_value *one, const tl_value *other)
{
    static const char *const swappable[] = {
        "pos",        "tags",         "vars",   "layer",   "yaw",        "trigger",
        "interactor", "interactable", "root",   "enabled", "controller", "parent",
        "solid",      "spawn_point",  "motion", "motion",  "actions"};
    const char *key = swappable[pick(gen, TL_COUNT(swappable))];
    tl_value child = tl_map();
    for (const tl_member *member = one->members; member < one->members + one->size; member++)
        if (!same(member->key.text, key))
            tl_map_add(gen->arena, &child, member->key.text, member->value);
    if (tl_get(other, key))
        tl_map_add(gen->arena, &child, key, *tl_get(other, key));
    return child;
}

static tl_value random_edit(generator *gen, const tl_value *level)
{
    tl_value other = generate_any_commands(gen).world, entities = tl_list(), edit = tl_map();
    const tl_value *ours = tl_get(level, "entities"), *theirs = tl_get(&other, "entities");
    EACH_ITEM (entity, ours) {
        const tl_value *counterpart = find_entity(theirs, tl_get(entity, "name"));
        if (counterpart && chance(gen, 50))
            tl_list_add(gen->arena, &entities,
                        chance(gen, 40) ? *counterpart : swap_random_key(gen, entity, counterpart));
        else if (chance(gen, 85))
            tl_list_add(gen->arena, &entities, *entity);
    }
    EACH_ITEM (entity, theirs)
        if (!find_entity(ours, tl_get(entity, "name")))
            tl_list_add(gen->arena, &entities, *entity);

    tl_map_add(gen->arena, &edit, "entities", entities);
    tl_map_add(gen->arena, &edit, "settings",
               generate_value(gen, "{tick_rate: <10|10|10|25>, <10%% up: z, ><20%% bounds: {min: "
                                   "[-9, 0, -2], max: [2, 0, 9]}>}"));
    tl_map_add(gen->arena, &edit, "prefabs", *tl_get(chance(gen, 30) ? &other : level, "prefabs"));
    tl_map_add(gen->arena, &edit, "graphs", *tl_get(chance(gen, 30) ? &other : level, "graphs"));
    return tl_value_copy(gen->arena,
                         &edit); /* so that shrinking one level leaves the others intact */
}

test_case generate_with_reloads(generator *gen)
{
    test_case input = generate_any_commands(gen);
    tl_value level = input.world, ticks = tl_list();
    EACH_ITEM (tick, &input.ticks) {
        tl_value lines = tl_list();
        if (ticks.size > 0 && chance(gen, 4))
            tl_list_add(gen->arena, &lines, generate_value(gen, "{op: crash}"));
        if (ticks.size == 0 || chance(gen, 10)) {
            tl_value line = generate_value(gen, "{op: reload}");
            tl_map_add(gen->arena, &line, "level", level = random_edit(gen, &level));
            tl_list_add(gen->arena, &lines, line);
        }
        EACH_ITEM (line, tick)
            tl_list_add(gen->arena, &lines, *line);
        tl_list_add(gen->arena, &ticks, lines);
    }
    return (test_case){input.world, .ticks = ticks};
}

tl_status reload(fixture *fix, const tl_value **level, const tl_value *after)
{
    tl_revision *revision;
    tl_revision_def def = {*level, after, .allocator = counting_allocator(&fix->memory)};
    tl_status status = tl_revision_create(&def, &revision, NULL);
    if (status != TL_OK)
        return status == TL_ERR_MEMORY ? status : TL_OK;
    status = tl_world_reload(fix->world, revision, NULL);
    tl_revision_destroy(revision);
    *level = after;
    return status;
}

tl_status apply_change(fixture *fix, const tl_value **level, const tl_value *line)
{
    return is_op(line, "crash") ? tl_world_restart(fix->world, NULL)
                                : reload(fix, level, tl_get(line, "level"));
}

bool is_change(const tl_value *line)
{
    return is_op(line, "crash") || is_op(line, "reload");
}

void submit_commands(fixture *fix, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (!is_change(line))
            fixture_submit(fix, line);
}

void apply_changes(fixture *fix, const tl_value **level, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (is_change(line) && apply_change(fix, level, line) != TL_OK)
            fail_case("a change fails");
}
