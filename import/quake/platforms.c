/* Makes a func_plat work. It is drawn raised, rests lowered, and rises for a player in its shaft.
 * Its position is its only state. */
#include "import/quake/reader.h"

#define SHAFT_INSET_UNITS 25.0 /* so that it rises only when the player is well on it */
#define SECONDS_AFTER_LEAVING 1.0

typedef struct platform_writer {
    tl_import_ctx *ctx;
    const tl_quake_node *platform;
    tl_vec3 raised, lowered;
} platform_writer;

/* In metres. A negative `height` puts the resting place above. */
static double travel_of(const tl_quake_reader *self, const tl_quake_node *platform)
{
    const tl_quake_entity *entity = platform->entity;
    double size = (platform->bounds.max.z - platform->bounds.min.z) / self->metres_per_unit;
    double lip = self->game == TL_QUAKE ? 8 : tl_quake_number(entity, "lip", 8);
    return tl_round_length(tl_quake_number(entity, "height", tl_max(size - lip, 0)) *
                           self->metres_per_unit);
}

static void add_shaft(tl_quake_reader *self, tl_quake_node *platform, double travel)
{
    tl_import_ctx *ctx = self->ctx;
    tl_bounds drawn = platform->bounds;
    double inset = 2 * SHAFT_INSET_UNITS * self->metres_per_unit, resting = drawn.max.z - travel;
    double bottom = platform->does.senses_only_lowered ? resting : tl_min(resting, drawn.max.z);
    tl_vec3 size = {tl_max(drawn.max.x - drawn.min.x - inset, self->metres_per_unit),
                    tl_max(drawn.max.y - drawn.min.y - inset, self->metres_per_unit),
                    platform->does.senses_only_lowered
                        ? tl_min(TL_QUAKE_DECK_METRES, fabs(travel) / 2)
                        : fabs(travel) + TL_QUAKE_DECK_METRES};
    tl_quake_node whole = *platform;
    whole.bounds.min.z = bottom;
    whole.bounds.max.z = bottom + size.z;
    platform->shaft = tl_quake_add_part(self, &whole, "shaft");
    platform->shaft->shape = tl_quake_box(ctx, size);
    tl_quake_set_key(ctx, platform->shaft, "trigger", "tags", tl_text("player"));
    if (platform->does.awaits_use)
        tl_quake_set_key(ctx, platform->shaft, "trigger", "enabled", tl_bool(false));
}

void tl_quake_lower_platform(tl_quake_reader *self, tl_quake_node *platform)
{
    double travel = travel_of(self, platform);
    if (travel == 0) {
        tl_import_warn(self->ctx, &platform->draft.at,
                       "this func_plat does not move: it is no higher than its lip, and has no "
                       "`height`");
        return;
    }
    if (!platform->does.awaits_use)
        tl_quake_move_start(self->ctx, platform,
                            tl_sub(tl_quake_position(self, platform), (tl_vec3){0, 0, travel}));
    if (platform->does.opens_on_approach)
        add_shaft(self, platform, travel);
}

/* Sends the platform to one end if it is at the other, and if `also` holds. That may be NULL. */
static tl_quake_command travel(const platform_writer *self, tl_vec3 from, tl_vec3 to,
                               const char *also)
{
    tl_import_ctx *ctx = self->ctx;
    tl_value path = tl_list(), height = tl_float(from.z);
    tl_list_add(ctx->arena, &path, tl_vector(ctx->arena, to));
    const char *when =
        tl_arena_printf(ctx->arena, "math.abs(entity(%s).pos.z - %s) < 0.001%s%s",
                        tl_quake_lua_name(ctx, self->platform->object),
                        tl_format_value(&height).text, also ? " and " : "", also ? also : "");
    return tl_quake_set_motion(ctx, self->platform, TL_MAP_OF(ctx->arena, {"path", path}),
                               tl_quake_if_present(ctx, self->platform, when));
}

static tl_quake_command rise(const platform_writer *self, const char *also)
{
    return travel(self, self->lowered, self->raised, also);
}

static tl_quake_command lower_after(const platform_writer *self, double seconds, const char *also)
{
    tl_quake_command command = travel(self, self->raised, self->lowered, also);
    command.delay = seconds;
    command.timer = seconds > 0 ? "lower" : NULL;
    return command;
}

static void write_shaft(const platform_writer *self)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_quake_node *platform = self->platform;
    const char *name = tl_quake_lua_name(ctx, platform->shaft);
    const char *is_empty = tl_arena_printf(ctx->arena, "count(%s) == 0", name);
    tl_quake_react(ctx, platform->shaft, "trigger", "on_enter", rise(self, NULL));
    if (!platform->does.senses_only_lowered)
        tl_quake_react(ctx, platform->shaft, "trigger", "on_empty",
                       lower_after(self, SECONDS_AFTER_LEAVING, is_empty));
    tl_quake_react(ctx, platform->object, "motion", "on_arrive",
                   rise(self, tl_arena_printf(ctx->arena, "count(%s) > 0", name)));
    tl_quake_react(ctx, platform->object, "motion", "on_arrive",
                   lower_after(self, platform->does.wait, is_empty));
    if (!platform->controller)
        return;
    tl_quake_on_activate(ctx, platform->controller, lower_after(self, 0, NULL));
    tl_quake_on_activate(
        ctx, platform->controller,
        (tl_quake_command){"enable", platform->shaft,
                           .fields = TL_MAP_OF(ctx->arena, {"component", tl_text("trigger")})});
}

void tl_quake_write_platform(tl_quake_reader *self, const tl_quake_node *platform)
{
    tl_import_ctx *ctx = self->ctx;
    tl_vec3 raised = tl_quake_position(self, platform);
    platform_writer writer = {
        ctx, platform, raised,
        tl_round_point(tl_sub(raised, (tl_vec3){0, 0, travel_of(self, platform)}))};
    if (tl_vec3_equal(writer.raised, writer.lowered))
        return;
    tl_quake_set_key(ctx, platform->object, "motion", "speed",
                     tl_float(tl_round_length(platform->does.speed * self->metres_per_unit)));
    if (platform->shaft) {
        write_shaft(&writer);
    } else if (platform->controller) {
        tl_quake_on_activate(ctx, platform->controller, rise(&writer, NULL));
        if (platform->does.toggles)
            tl_quake_on_activate(ctx, platform->controller, lower_after(&writer, 0, NULL));
        else
            tl_quake_react(ctx, platform->object, "motion", "on_arrive",
                           lower_after(&writer, platform->does.wait, NULL));
    }
}
