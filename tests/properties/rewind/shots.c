/* An action's sweep hits what a slow march along its line hits, in the room that the player saw. */
#include "rewind/rewind.h"

#include <inttypes.h>
#include <stdlib.h>

#define TOLERANCE_METRES 0.003

/* A collider or a trigger that the shot touches, somewhere between two distances. */
typedef struct contact {
    const model_entity *entity;
    double earliest, latest;
} contact;

typedef struct outcome {
    tl_vec3 from, dir;
    contact hits[MAX_MODEL_ENTITIES];
    uint32_t hit_count;
    uint64_t entered; /* a bit for each trigger, by its index in the model */
    bool is_unclear;  /* there is a graze or a tie, or it starts in a solid */
} outcome;

typedef struct shot {
    tl_shape shape;
    double range;
    bool hits_objects, pierces;
    const char *layer;
} shot;

static shot shot_of(const attempt *made)
{
    const tl_value *actions = tl_get(&made->now->player->keys, "actions");
    const tl_value *list = tl_get(tl_get(actions, tl_get_text(made->command, "name")), "do");
    const tl_value *sweep = list && list->kind == TL_LIST && list->size ? list->items : list;
    if (!tl_get(sweep, "range"))
        discard_case();
    const tl_value *layers = tl_get(sweep, "layers");
    shot fired = {.range = tl_as_number(tl_get(sweep, "range"), 0),
                  .hits_objects = tl_get(sweep, "on_hit"),
                  .pierces = tl_get(sweep, "pierce"),
                  .layer = layers && layers->size ? layers->items[0].text : NULL};
    double radius = tl_as_number(tl_get(sweep, "radius"), 0);
    tl_shape_def def = {.kind = radius > 0 ? TL_SHAPE_SPHERE : TL_SHAPE_POINT, .radius = radius};
    tl_shape_create(&def, (tl_vec3){1, 1, 1}, TL_UP_Y, NULL, &fired.shape, NULL);
    return fired;
}

/* No step is longer than the gap. Returns how far it got, or INFINITY if it touches nothing. */
static double march(const shot *fired, tl_vec3 from, tl_vec3 dir, tl_body body)
{
    for (double metres = 0; metres <= fired->range;) {
        tl_pose pose = {tl_add(from, tl_scale(dir, metres)), TL_QUAT_IDENTITY};
        double gap = tl_distance(&body, &(tl_body){&fired->shape, pose});
        if (gap < 1e-4)
            return metres;
        metres += gap;
    }
    return INFINITY;
}

static contact find_contact(const shot *fired, const outcome *line, const scene *at,
                            const model_entity *entity)
{
    contact found = {entity, INFINITY, 0};
    const shot middle = {{.kind = TL_SHAPE_POINT},
                         .range = fired->range}; /* solids stop only that */
    for (int corner = 0; corner <= 8; corner++) {
        tl_vec3 nudge = tl_scale(corner_signs(corner), corner < 8 ? TOLERANCE_METRES : 0);
        double metres = march(is_solid(entity) ? &middle : fired, tl_add(line->from, nudge),
                              line->dir, body_in(at, entity));
        found.earliest = fmin(found.earliest, metres);
        found.latest = fmax(found.latest, metres);
    }
    return found;
}

static int by_distance(const void *a, const void *b)
{
    double first = ((const contact *)a)->earliest, second = ((const contact *)b)->earliest;
    return (first > second) - (first < second);
}

static bool can_hit(const shot *fired, const outcome *so_far, const model_entity *collider)
{
    for (uint32_t i = 0; i < so_far->hit_count; i++)
        if (object_of(so_far->hits[i].entity) == object_of(collider))
            return false;
    return fired->hits_objects && !tl_get(&collider->keys, "solid") &&
           (!fired->layer || same(fired->layer, layer_of(collider)));
}

/* A wide shot does not reach through a wall that is beside it. */
static bool is_near_a_solid(const shot *fired, const scene *at, const outcome *line,
                            const contact *touch)
{
    tl_body body = {&fired->shape,
                    {tl_add(line->from, tl_scale(line->dir, touch->earliest)), TL_QUAT_IDENTITY}};
    for (const model_entity *solid = at->model->entities;
         solid < at->model->entities + at->model->count; solid++) {
        tl_body wall = body_in(at, solid);
        if (is_solid(solid) && tl_distance(&wall, &body) < 0.01)
            return true;
    }
    return false;
}

/* A narrow gap between two solids stops a shot like a wall. */
static bool may_meet_a_gap(const shot *fired, const scene *at, const outcome *line)
{
    const tl_vec3 half = {NARROW_GAP_METRES, NARROW_GAP_METRES, NARROW_GAP_METRES};
    const shot wide = {{.kind = TL_SHAPE_SPHERE, .half = half}, .range = fired->range};
    tl_body passed = {0}; /* there are only two solids */
    for (uint32_t i = 0; i < at->model->count; i++) {
        const model_entity *solid = &at->model->entities[i];
        if (!is_solid(solid) || march(&wide, line->from, line->dir, body_in(at, solid)) == INFINITY)
            continue;
        tl_body body = body_in(at, solid);
        if (passed.shape && tl_distance(&passed, &body) < NARROW_GAP_METRES)
            return true;
        passed = body;
    }
    return false;
}

static outcome predict(const shot *fired, const scene *at, const tl_value *dir)
{
    const model *m = at->model;
    tl_body player = body_in(at, at->player);
    outcome result = {.from = middle_of(player),
                      .dir = dir ? vector_of(dir) : tl_rotate(player.pose.rot, (tl_vec3){0, 0, 1})};
    result.dir = tl_scale(result.dir, 1 / tl_length(result.dir));
    const model_entity *vehicle = at->player->mode == TL_RIDE_WALK ? NULL : at->player->carrier;
    result.is_unclear = may_meet_a_gap(fired, at, &result);
    contact contacts[MAX_MODEL_ENTITIES + 1];
    uint32_t count = 0;
    for (const model_entity *entity = m->entities; entity < m->entities + m->count; entity++)
        if (entity->exists && entity != at->player && !is_under(entity, vehicle))
            contacts[count++] = find_contact(fired, &result, at, entity);
    qsort(contacts, count, sizeof *contacts, by_distance);
    contacts[count] = (contact){.earliest = INFINITY};

    for (const contact *next = contacts; next < contacts + count && next->earliest < INFINITY;
         next++) {
        const model_entity *entity = next->entity;
        result.is_unclear |=
            next->latest >= next[1].earliest || (is_solid(entity) && next->earliest == 0);
        result.is_unclear |= !is_solid(entity) && is_near_a_solid(fired, at, &result, next);
        if (entity->on[TL_TRIGGER]) {
            result.entered |= UINT64_C(1) << (entity - m->entities);
        } else if (is_solid(entity) || can_hit(fired, &result, entity)) {
            result.hits[result.hit_count++] = *next;
            if (is_solid(entity) || !fired->pierces)
                break;
        }
    }
    return result;
}

static bool is_hit_at(const tl_event *event, const outcome *expected, const contact *hit)
{
    tl_vec3 way = tl_sub(event->pos, expected->from);
    double metres = tl_dot(way, expected->dir);
    return same(event->collider, hit->entity->name) &&
           same(event->target, object_of(hit->entity)->name) &&
           tl_length(tl_cross(way, expected->dir)) < TOLERANCE_METRES &&
           metres > hit->earliest - TOLERANCE_METRES && metres < hit->latest + TOLERANCE_METRES;
}

static bool happened(const attempt *made, const outcome *expected)
{
    const model *m = made->now->model;
    uint64_t entered = 0, exited = 0;
    uint32_t hits = 0;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(made->world, i)); i++) {
        if (event->kind == TL_EVENT_HIT &&
            (hits == expected->hit_count || !is_hit_at(event, expected, &expected->hits[hits++])))
            return false;
        for (uint32_t n = 0; n < m->count && same(event->object, "bullet"); n++) {
            uint64_t bit = (uint64_t)same(event->trigger, m->entities[n].name) << n;
            entered |= event->kind == TL_EVENT_ENTER ? bit : 0;
            exited |= event->kind == TL_EVENT_EXIT ? bit : 0;
        }
    }
    return hits == expected->hit_count && entered == expected->entered && exited == entered;
}

static void judge_shot(const attempt *made)
{
    shot fired = shot_of(made);
    const tl_value *dir = tl_get(made->command, "dir");
    outcome expected = {0};
    for (uint32_t i = READINGS; i-- > 0;) {
        expected = predict(&fired, &made->seen[i], dir);
        if (expected.is_unclear)
            return;
        if (happened(made, &expected)) {
            expected = predict(&fired, made->now, dir);
            count_checked(!happened(made, &expected));
            return;
        }
    }
    fail_case("tick %" PRIu64 ": the shot must enter %d triggers and make %u hits, the first on %s "
              "after %f m",
              made->now->model->tick, __builtin_popcountll(expected.entered), expected.hit_count,
              expected.hit_count ? expected.hits[0].entity->name : "nothing",
              expected.hits[0].earliest);
}

void check_shots(const test_case *input)
{
    judge_attempts(input, judge_shot);
}
