#include "import/things.h"

#include "base/limits.h"

#include <inttypes.h>
#include <stdlib.h>

tl_thing *tl_thing_add(tl_job *job, tl_thing thing)
{
    if (++job->thing_count > job->def->limits->entities)
        tl_job_refuse(job, &thing.at,
                      "the level has more than the limit of %u entities (--max-entities)",
                      job->def->limits->entities);
    tl_thing *added = TL_JOB_NEW(job, tl_thing, 1);
    *added = thing;
    added->pose.kind = added->shape.kind = added->properties.kind = TL_MAP;
    *(job->last ? &job->last->next : &job->first) = added;
    return job->last = added;
}

static bool can_be_name(const char *label)
{
    return label[0] != '\0' && label[0] != '$' && strnlen(label, TL_MAX_NAME + 1) <= TL_MAX_NAME;
}

static const char *numbered_name(tl_job *job, const tl_thing *thing, const tl_register *taken,
                                 uint32_t *clashes)
{
    enum { LONGEST_STEM = TL_MAX_NAME - 28 };
    const char *stem = thing->label + strspn(thing->label, "$");
    int size = (int)strnlen(stem, LONGEST_STEM);
    while ((stem[size] & 0xc0) == 0x80)
        size--;
    const char *plain = tl_job_format(job, "%.*s#%" PRId64, size, stem, thing->number);
    const char *name = plain;
    while (tl_register_find(taken, name))
        name = tl_job_format(job, "%s.%u", plain, ++*clashes);
    if (thing->label[0] && !can_be_name(thing->label))
        tl_job_warn(job, &thing->at, "%s is called %s: a name has at most %d bytes, and no $ first",
                    tl_quote(thing->label).text, tl_quote(name).text, TL_MAX_NAME);
    return name;
}

void tl_name_things(tl_job *job)
{
    tl_register taken = {0};
    EACH_THING (thing, job) {
        thing->numbered |= !can_be_name(thing->label);
        if (thing->numbered)
            continue;
        tl_thing *namesake = tl_register_find(&taken, thing->label);
        if (!namesake) {
            tl_register_set(job, &taken, thing->label, thing);
            continue;
        }
        /* The level's logic knows a controller by its name, so it is the other that gives way. */
        thing->numbered = thing->role != TL_THING_CONTROLLER;
        namesake->numbered = namesake->role != TL_THING_CONTROLLER;
    }
    uint32_t clashes = 0;
    EACH_THING (thing, job) {
        thing->name = thing->numbered ? numbered_name(job, thing, &taken, &clashes) : thing->label;
        tl_register_set(job, &taken, thing->name, thing);
    }
}

static bool try_shape(tl_job *job, const tl_value *shape, tl_error *err)
{
    tl_checker checker = {.arena = job->arena, .limits = job->def->limits};
    tl_value keys;
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_PATCH, shape, &keys)) {
        *err = checker.error;
        return false;
    }
    tl_entity_def def = {0};
    tl_read(&tl_entity_keys, &keys, &def, job->arena);
    tl_shape made;
    if (tl_shape_create(&def.shape, (tl_vec3){1, 1, 1}, TL_UP_Y, NULL, &made, err) != TL_OK)
        return false;
    tl_shape_destroy(&made, NULL);
    return true;
}

bool tl_shape_is_sound(tl_job *job, const tl_thing *thing, const tl_value *shape)
{
    tl_error err;
    tl_arena_mark mark = tl_arena_save(job->arena);
    bool sound = try_shape(job, shape, &err);
    tl_arena_rewind(job->arena, mark);
    if (!sound) {
        tl_job_warn(job, &thing->at, "this shape cannot be used: %s", err.message);
        tl_skip(job, "shapes that cannot be used", thing->label, thing->number);
    }
    return sound;
}

double tl_tidy(double length)
{
    return round(length * 1e6) / 1e6 + 0; /* the sum turns -0 into 0 */
}

tl_vec3 tl_tidy_point(tl_vec3 point)
{
    return (tl_vec3){tl_tidy(point.x), tl_tidy(point.y), tl_tidy(point.z)};
}

tl_value tl_new_shape(tl_job *job, const char *kind)
{
    tl_value shape = tl_map();
    tl_map_add(job->arena, &shape, "shape", tl_text(kind));
    return shape;
}

void tl_put_length(tl_job *job, tl_value *keys, const char *key, double length)
{
    tl_map_add(job->arena, keys, key, tl_float(tl_tidy(length)));
}

void tl_put_vector(tl_job *job, tl_value *keys, const char *key, tl_vec3 vector)
{
    vector = tl_tidy_point(vector);
    if (!tl_vec3_equal(vector, (tl_vec3){0}) || strcmp(key, "size") == 0)
        tl_map_add(job->arena, keys, key, tl_vector(job->arena, vector));
}

tl_value tl_new_hull(tl_job *job, tl_points points)
{
    /* A hull may be flat, but must list four points. */
    enum { FEWEST = 4 };
    tl_value hull = tl_new_shape(job, "hull"), list = tl_list();
    for (uint32_t i = 0; i < points.count; i++)
        tl_list_add(job->arena, &list, tl_vector(job->arena, tl_tidy_point(points.items[i])));
    for (uint32_t i = 0; list.size > 0 && list.size < FEWEST; i++)
        tl_list_add(job->arena, &list, list.items[i]);
    tl_map_add(job->arena, &hull, "points", list);
    return hull;
}

tl_value tl_new_union(tl_job *job, tl_value parts)
{
    if (parts.size == 1 && !tl_get(parts.items, "rot"))
        return parts.items[0];
    tl_value shape = tl_new_shape(job, "union");
    tl_map_add(job->arena, &shape, "parts", parts);
    return shape;
}

void tl_widen(tl_bounds *bounds, tl_points points)
{
    for (uint32_t i = 0; i < points.count; i++) {
        tl_vec3 p = points.items[i], low = bounds->min, high = bounds->max;
        bounds->min = (tl_vec3){tl_min(low.x, p.x), tl_min(low.y, p.y), tl_min(low.z, p.z)};
        bounds->max = (tl_vec3){tl_max(high.x, p.x), tl_max(high.y, p.y), tl_max(high.z, p.z)};
    }
}

static int compare_points(const void *left, const void *right)
{
    const tl_vec3 *a = left, *b = right;
    double difference = a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->z - b->z;
    return (difference > 0) - (difference < 0);
}

tl_points tl_distinct_points(tl_points points)
{
    tl_points kept = {points.items, 0};
    for (uint32_t i = 0; i < points.count; i++)
        points.items[i] = tl_tidy_point(points.items[i]);
    if (points.count > 0)
        qsort(points.items, points.count, sizeof *points.items, compare_points);
    for (uint32_t i = 0; i < points.count; i++)
        if (i == 0 || !tl_vec3_equal(points.items[i], kept.items[kept.count - 1]))
            kept.items[kept.count++] = points.items[i];
    return kept;
}
