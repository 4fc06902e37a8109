/* Queries every entity at the end of a tick, and compares its pose and its ride with the model. */
#include "oracle/model.h"

#include <inttypes.h>

void query_all(model *m, fixture *fix)
{
    EACH_MODEL_ENTITY (entity, m) {
        tl_value query = tl_map();
        tl_map_add(fix->arena, &query, "op", tl_text("query"));
        tl_map_add(fix->arena, &query, "entity", tl_text(entity->name));
        if (entity->exists)
            tl_world_submit(fix->world, &query, NULL, NULL);
    }
}

static void adopt(model *m, model_entity *entity, const tl_value *answer)
{
    entity->carrier = model_entity_named(m, tl_get_text(answer, "attached_to"));
    entity->mode = ride_mode_of(answer);
    entity->local = (tl_pose){vector_of(tl_get(answer, base_of(entity) ? "local_pos" : "pos")),
                              quat_of(tl_get(answer, "rot"))};
}

static void compare(const model *m, const model_entity *entity, const tl_value *answer,
                    double max_metres, double max_radians)
{
    const char *carrier = tl_get_text(answer, "attached_to");
    if (entity->carrier ? !same(carrier, entity->carrier->name) : carrier != NULL)
        fail_case("tick %" PRIu64 ": %s rides on %s", m->tick - 1, entity->name,
                  carrier ? carrier : "nothing");
    if (entity->carrier != entity->announced_carrier)
        fail_case("tick %" PRIu64 ": a change in the ride of %s was not announced", m->tick - 1,
                  entity->name);
    if (!is_placed(entity))
        return;
    tl_vec3 pos = pose_at(entity, TICK_END).pos;
    double metres = tl_length(tl_sub(pos, vector_of(tl_get(answer, "pos"))));
    double radians = radians_between(entity->local.rot, quat_of(tl_get(answer, "rot")));
    if (metres > max_metres || radians > max_radians)
        fail_case("tick %" PRIu64 ": %s is %f m and %f radians from its pose at %f, %f, %f",
                  m->tick - 1, entity->name, metres, radians, pos.x, pos.y, pos.z);
}

static void note_announced_rides(model *m, const tl_world *world)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->kind == TL_EVENT_ATTACHED || event->kind == TL_EVENT_DETACHED ||
            event->kind == TL_EVENT_SPAWNED)
            model_entity_named(m, event->entity)->announced_carrier =
                event->kind == TL_EVENT_ATTACHED ? model_entity_named(m, event->target) : NULL;
}

void check_answers(model *m, const tl_world *world)
{
    note_announced_rides(m, world);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        if (event->kind != TL_EVENT_RESULT)
            continue;
        model_entity *entity = model_entity_named(m, event->entity);
        if (entity->leeway > 0 && !entity->is_undecided)
            compare(m, entity, event->details, entity->leeway, 0.01);
        if (entity->leeway > 0 || entity->is_undecided)
            adopt(m, entity, event->details);
    }
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->kind == TL_EVENT_RESULT)
            compare(m, model_entity_named(m, event->entity), event->details, 1e-4, 1e-5);
    EACH_MODEL_ENTITY (entity, m) {
        entity->is_undecided = false;
        entity->leeway = 0;
    }
}
