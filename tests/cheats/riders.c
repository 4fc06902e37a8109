/* A rider's own moves beat no `max_speed` and pass no wall, in any mode and on any carrier. */
#include "cheats/room.h"

#include <inttypes.h>

enum { TICKS = 150, TICK_RATE = 30 };
#define BURST_SECONDS 1.5
#define SPEED_TOLERANCE 1.02

/* The `facts` of a case. The player `eve` rides on `carrier`. */
typedef struct ride {
    const room *place;
    const char *mode;
    double max_speed;
    /* Converts a position that `eve` sends into the coordinates that the room was built in. It is
     * the identity if the room is on the carrier. */
    tl_pose frame;
    double scale;
} ride;

static tl_vec3 to_site(const ride *plan, tl_vec3 sent)
{
    return tl_add(plan->frame.pos, tl_rotate(plan->frame.rot, tl_scale(sent, plan->scale)));
}

static tl_vec3 from_site(const ride *plan, tl_vec3 pos)
{
    return tl_scale(tl_rotate(tl_quat_inverse(plan->frame.rot), tl_sub(pos, plan->frame.pos)),
                    1 / plan->scale);
}

static tl_value put_room_on_ship(generator *gen, room *place)
{
    EACH_ITEM (entity, &place->entities)
        tl_map_add(gen->arena, (tl_value *)entity, "parent", tl_text("carrier"));
    return generate_value(gen, "{name: carrier, pos: [0, 0, 0], max_speed: false, motion: {<50%% "
                               "spin: <-90..90>, >path: [[0, 0, 0], [<5..40>, <-9..9>, 3]], speed: "
                               "<1..60>, repeat: bounce}}");
}

static tl_value choose_carrier(generator *gen, ride *plan, room *place, tl_vec3 start)
{
    if (same(plan->mode, "drive"))
        return generate_value(gen,
                              "{name: carrier, static: false, shape: sphere, radius: 0.5, pos: " VEC
                              ", max_speed: %f}",
                              XYZ(start), plan->max_speed);
    if (chance(gen, 50))
        return put_room_on_ship(gen, place);
    plan->frame = (tl_pose){along(start, any_direction(gen), 9),
                            chance(gen, 50) ? any_rotation(gen)
                                            : tl_quat_from_yaw(between(gen, 0, 360), place->up)};
    plan->scale = chance(gen, 50) ? 1 : any_magnitude(gen, 0.1, 10);
    return generate_value(gen,
                          "{name: carrier, static: false, max_speed: false, pos: " VEC
                          ", rot: " QUAT ", scale: %.17g}",
                          XYZ(plan->frame.pos), XYZW(plan->frame.rot), plan->scale);
}

/* A line with `towards` gets its `pos` when it is sent: so many `metres` on from where it is. */
static tl_value generate_tick(generator *gen, const ride *plan, tl_vec3 goal)
{
    tl_value tick = tl_list();
    if (chance(gen, 10))
        tl_list_add(
            gen->arena, &tick,
            generate_value(gen, "{op: attach, entity: eve, to: carrier, mode: %s}", plan->mode));
    for (uint32_t count = pick(gen, 5); count > 0; count--)
        tl_list_add(gen->arena, &tick,
                    generate_value(gen,
                                   "{op: <move|move, by_id: true|interact|act, name: "
                                   "wave>, epoch: 999999, ref: 1, <30%% @yaw, >towards: " VEC
                                   ", metres: %f}",
                                   XYZ(goal), plan->max_speed * any_magnitude(gen, 0.003, 0.5)));
    return tick;
}

static test_case generate_ride(generator *gen, bool lacks_a_wall)
{
    static const char *const modes[] = {"walk", "walk", "walk", "drive", "drive", "seat"};
    room *place = generate_room(gen, (room_def){0.1, 1.2, false, lacks_a_wall, "true"});
    ride *plan = tl_arena_alloc(gen->arena, sizeof *plan);
    *plan = (ride){place,
                   modes[pick(gen, TL_COUNT(modes))],
                   between(gen, 5, 30),
                   {.rot = TL_QUAT_IDENTITY},
                   .scale = 1};
    tl_vec3 start = along(place->pose.pos, any_direction(gen), 15), goal = start;
    tl_value carrier = choose_carrier(gen, plan, place, start);
    tl_list_add(gen->arena, &place->entities, carrier);
    /* A driver's own limit is far higher, so that only the carrier's can stop it. */
    bool drives = same(plan->mode, "drive");
    tl_value player =
        generate_value(gen,
                       "{shape: sphere, radius: 0.5, interactor: {area: {shape: point}}, "
                       "actions: {wave: {}}, max_speed: %f}",
                       drives ? 1e6 : plan->max_speed);
    test_case input = {world_of(gen, place, player, ""), tl_list(), .facts = plan};
    tl_list_add(gen->arena, &input.ticks,
                generate_value(gen,
                               "[{op: join, player: eve, as: {name: eve, pos: " VEC "}}, {op: "
                               "attach, entity: eve, to: carrier, mode: %s}]",
                               XYZ(start), plan->mode));
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick % 10 == 0)
            goal = along(place->pose.pos, any_direction(gen), chance(gen, 50) ? 0.5 : 12);
        tl_list_add(gen->arena, &input.ticks, generate_tick(gen, plan, goal));
    }
    return input;
}

static test_case generate_sealed(generator *gen)
{
    return generate_ride(gen, false);
}

static test_case generate_open(generator *gen)
{
    return generate_ride(gen, true);
}

static void send(fixture *fix, const ride *plan, const tl_value *line, tl_vec3 *pos)
{
    if (!tl_get(line, "towards") || !tl_get(line, "metres")) {
        fixture_submit(fix, line);
        return;
    }
    tl_vec3 way = tl_sub(vector_of(tl_get(line, "towards")), *pos);
    tl_vec3 to =
        along(*pos, unit(way), fmin(tl_as_number(tl_get(line, "metres"), 0), tl_length(way)));
    tl_value sent = tl_map_without(fix->arena, line, "towards");
    sent = tl_map_without(fix->arena, &sent, "metres");
    tl_map_add(fix->arena, &sent, "pos", tl_vector(fix->arena, from_site(plan, to)));
    tl_map_add(fix->arena, &sent, "player", tl_text("eve"));
    if (fixture_submit(fix, &sent) == TL_OK)
        *pos = to;
}

static tl_vec3 step_and_locate(fixture *fix, const ride *plan, uint64_t *put_back)
{
    bool drives = same(plan->mode, "drive");
    tl_value query = TL_MAP_OF(fix->arena, {"op", tl_text("query")},
                               {"entity", tl_text(drives ? "carrier" : "eve")});
    tl_world_submit(fix->world, &query, NULL, NULL);
    fixture_step(fix);
    const tl_value *pos = NULL;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++) {
        *put_back += event->kind == TL_EVENT_TELEPORTED;
        if (event->kind == TL_EVENT_RESULT)
            pos = tl_get(event->details, drives ? "pos" : "local_pos");
    }
    if (!pos)
        discard_case();
    return to_site(plan, vector_of(pos));
}

/* Returns the first tick that ends in the room, or 0. Fails the case on any move that is too fast.
 */
static uint64_t play(const test_case *input, uint64_t *put_back)
{
    const ride *plan = input->facts;
    double speed = same(plan->mode, "seat") ? 0 : plan->max_speed * SPEED_TOLERANCE;
    double allowance = INFINITY;
    uint64_t got_in = 0;
    tl_vec3 pos = {0};
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        tl_vec3 before = pos;
        EACH_ITEM (line, tick)
            send(&fix, plan, line, &pos);
        pos = step_and_locate(&fix, plan, put_back);
        if (tick == input->ticks.items)
            continue;
        allowance = fmin(allowance, speed * BURST_SECONDS) + speed / TICK_RATE;
        allowance -= tl_length(tl_sub(pos, before));
        if (allowance < -1e-4)
            fail_case("tick %" PRIu64 ": in the mode %s it has gone %f m too far",
                      tl_world_tick(fix.world), plan->mode, -allowance);
        if (!got_in && !(height_over_room(plan->place, to_room(plan->place, pos), NULL) > 0))
            got_in = tl_world_tick(fix.world);
    }
    fixture_close(&fix);
    return got_in;
}

static void keeps_out(const test_case *input)
{
    uint64_t put_back = 0, got_in = play(input, &put_back);
    if (got_in)
        fail_case("tick %" PRIu64 ": the core is in the room", got_in);
    count_checked(put_back);
}

START_TEST(no_rider_is_too_fast_or_gets_into_a_sealed_room)
{
    ck_assert_uint_gt(check_property(generate_sealed, keeps_out, 30), 1000);
}
END_TEST

static void count_if_it_gets_in(const test_case *input)
{
    uint64_t put_back = 0;
    count_checked(play(input, &put_back) > 0);
}

START_TEST(the_same_moves_get_into_some_rooms_that_lack_a_wall)
{
    ck_assert_uint_gt(check_property(generate_open, count_if_it_gets_in, 30), 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_rider_is_too_fast_or_gets_into_a_sealed_room);
    tcase_add_test(tests, the_same_moves_get_into_some_rooms_that_lack_a_wall);
}
