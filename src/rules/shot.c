/* Fires an action's sweep. What it meets is all found first, because reactions change the room. */
#include "rules/rules.h"

/* Something that happens on the way: a trigger is entered or left, or a collider is hit. */
typedef struct encounter {
    double fraction;
    enum { EXIT, ENTRY, HIT } kind;
    tl_entity *entity;
} encounter;

typedef struct flight {
    tl_world *world;
    const tl_shot *shot;
    tl_view view;
    double end; /* the fraction of the line at which it stops */
    TL_ARRAY(encounter) encounters;
    tl_entity *swept; /* the entity that is being tested */
    bool is_inside;
} flight;

static tl_vec3 point_at(const tl_shot *shot, double fraction)
{
    return tl_lerp(shot->from, shot->to, fraction);
}

static void note_crossing(void *context, double time)
{
    flight *self = context;
    self->is_inside = !self->is_inside;
    TL_APPEND_IN(self->world->scratch, self->encounters) = (encounter){
        time * self->end, self->is_inside ? ENTRY : EXIT, tl_own(self->world, self->swept)};
}

/* Only its middle is stopped by solids, so a wide shot may reach through a wall. */
static bool is_shielded(const flight *self, const tl_body *body, const encounter *entry)
{
    if (self->shot->entity->shape.kind == TL_SHAPE_POINT)
        return false;
    tl_view view = self->view;
    view.ignored = entry->entity;
    tl_vec3 middle = point_at(self->shot, entry->fraction);
    return tl_find_blocker(self->world, &view, middle, tl_nearest_point(body, middle),
                           body->shape->kind != TL_SHAPE_POINT);
}

/* Appends the entries into the shape and the exits from it, and returns how many there are. */
static uint32_t sweep_against(flight *self, tl_entity *entity, const tl_shape *shape, double margin)
{
    const tl_shot *shot = self->shot;
    const tl_body volume = {shape, tl_seen_pose(self->world, shot->rewind, entity)};
    const tl_body visitor = {&shot->entity->shape, {shot->from, shot->entity->rot}};
    uint32_t first = self->encounters.count;
    self->swept = entity;
    self->is_inside = false;
    self->world->costs.work++;
    tl_sweep_run(&(tl_sweep){&volume, &visitor, tl_sub(point_at(shot, self->end), shot->from),
                             margin, .crossed = note_crossing, .context = self});
    if (self->encounters.count > first &&
        is_shielded(self, &volume, &self->encounters.items[first]))
        self->encounters.count = first;
    return self->encounters.count - first;
}

/* Lists the entities that have this volume near the line, oldest first. */
static tl_entities volumes_near(const flight *self, tl_volume_kind volume)
{
    tl_world *world = self->world;
    const tl_shot *shot = self->shot;
    tl_ball_move ball = {shot->from, point_at(shot, self->end),
                         tl_shape_bounding_radius(&shot->entity->shape)};
    tl_entities near = {0};
    tl_add_entities_near(world, tl_updated_grid(world, volume), ball, &near);
    tl_add_rewound_near(world, shot->rewind, ball, &near);
    tl_sort_unique(world, &near);
    tl_entities kept = {near.items, 0, near.count};
    TL_EACH (entity, near)
        if (tl_motion_of(world, *entity)->volumes >> volume & 1 && !(*entity)->is_shot &&
            !tl_travels_with(*entity, shot->actor))
            kept.items[kept.count++] = *entity;
    return kept;
}

static bool is_earlier(const void *first, const void *second)
{
    const encounter *a = first, *b = second;
    return a->fraction != b->fraction ? a->fraction < b->fraction
                                      : a->kind != HIT && b->kind == HIT;
}

static bool can_be_hit(const flight *self, const tl_entity *collider)
{
    const char *layer = self->world->components.layers.items[collider->layer];
    return !tl_is_solid(collider) &&
           (!self->shot->layers.items || tl_texts_have(self->shot->layers, layer));
}

/* Keeps the first hit of each object, or only the very first unless the shot pierces. */
static void find_hits(flight *self)
{
    tl_entities colliders = volumes_near(self, TL_VOLUME_COLLIDER);
    TL_EACH (collider, colliders) {
        uint32_t count = can_be_hit(self, *collider)
                             ? sweep_against(self, *collider, &(*collider)->shape, 0)
                             : 0;
        if (count == 0)
            continue;
        self->encounters.count -= count - 1;
        self->encounters.items[self->encounters.count - 1].kind = HIT;
    }
    TL_SORT(self->world->scratch, self->encounters, is_earlier);
    uint32_t kept = 0;
    TL_EACH (hit, self->encounters) {
        if (!hit->entity->object->visited && (self->shot->pierces || kept == 0)) {
            hit->entity->object->visited = true;
            self->encounters.items[kept++] = *hit;
        }
    }
    self->encounters.count = kept;
    TL_EACH (hit, self->encounters)
        hit->entity->object->visited = false;
}

static void find_encounters(flight *self)
{
    const tl_shot *shot = self->shot;
    tl_line_stop stop = tl_find_line_stop(self->world, &self->view, shot->from, shot->to);
    self->end = stop.fraction;
    if (shot->on_hit)
        find_hits(self);
    if (self->encounters.count > 0 && !shot->pierces)
        self->end = self->encounters.items[0].fraction;
    else if (stop.solid)
        TL_APPEND_IN(self->world->scratch, self->encounters) =
            (encounter){stop.fraction, HIT, tl_own(self->world, stop.solid)};

    tl_entities triggers = volumes_near(self, TL_VOLUME_TRIGGER);
    TL_EACH (entity, triggers) {
        const tl_sensor *sensor = &tl_trigger_of(*entity)->sensor;
        sweep_against(self, *entity, tl_sensor_shape(sensor), tl_exit_margin(sensor, NULL));
    }
    TL_SORT(self->world->scratch, self->encounters, is_earlier);
}

static void hit(tl_world *world, const tl_shot *shot, const encounter *at)
{
    tl_entity *collider = at->entity, *actor = shot->actor;
    tl_vec3 way = tl_sub(shot->to, shot->from);
    tl_event event = {TL_EVENT_HIT,
                      .entity = actor->name,
                      .name = shot->entity->name,
                      .target = collider->object->name,
                      .collider = collider->name,
                      .pos = point_at(shot, at->fraction),
                      .dir = tl_length(way) > 0 ? tl_scale(way, 1 / tl_length(way)) : way,
                      .seconds = shot->lag_seconds};
    tl_emit_event(world, &event, (tl_event_scope){collider, actor, .audience = shot->audience});
    if (shot->on_hit)
        tl_run_reaction(world, shot->on_hit->controller.on_activate,
                        &(tl_reaction_context){actor, actor, collider, collider->object,
                                               .subject = collider->object, .spec = shot->on_hit,
                                               .event = &event});
}

static void cross(tl_world *world, tl_entity *shot, const encounter *at)
{
    tl_sensor *sensor = (tl_sensor *)at->entity->components[TL_TRIGGER];
    tl_contact *contact = tl_contact_find(world, sensor, shot);
    if (at->kind == EXIT && contact)
        tl_contact_end(world, contact, TL_REASON_LEFT);
    else if (at->kind == ENTRY && !contact && tl_sensor_is_active(world, sensor) &&
             tl_collider_is_active(world, sensor, shot) && !tl_ignore_cause(world, sensor, shot))
        tl_trigger_filter_contact(world, tl_contact_create(world, sensor, shot));
}

static void place(tl_world *world, const tl_shot *shot, double fraction)
{
    tl_vec3 pos = point_at(shot, fraction);
    tl_set_pose(world, shot->entity, (tl_move){.pos = &pos});
}

void tl_fire(tl_world *world, const tl_shot *shot)
{
    tl_entity *actor = shot->actor->object;
    flight self = {world, shot,
                   .view = {actor, .object = actor, .solids = TL_ALL_SOLIDS, .rewind = shot->rewind,
                            .is_shot = true}};
    find_encounters(&self);
    TL_EACH (each, self.encounters) {
        if (shot->entity->despawning)
            return; /* a trigger has absorbed it */
        if (each->entity->despawning)
            continue;
        place(world, shot, each->fraction);
        if (each->kind == HIT)
            hit(world, shot, each);
        else
            cross(world, shot->entity, each);
    }
    if (shot->entity->despawning)
        return;
    place(world, shot, self.end);
    tl_despawn(world, shot->entity, TL_REASON_DESPAWNED);
}
