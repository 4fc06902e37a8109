/* What trains, platforms and rotating brushes share: they carry players, and set off no trigger. */
#include "base/limits.h"
#include "import/quake/reader.h"

#define MOVER_TAG "mover"

static tl_value as_lua(tl_import_ctx *ctx, const char *expression)
{
    return TL_MAP_OF(ctx->arena, {"lua", tl_text(expression)});
}

tl_quake_command tl_quake_set_motion(tl_import_ctx *ctx, const tl_quake_node *mover, tl_value keys,
                                     const char *when)
{
    return (tl_quake_command){"configure", mover->object, TL_MAP_OF(ctx->arena, {"motion", keys}),
                              .when = when};
}

const char *tl_quake_if_present(tl_import_ctx *ctx, const tl_quake_node *mover, const char *when)
{
    return tl_arena_printf(ctx->arena, "entity(%s) ~= nil%s%s",
                           tl_quake_lua_name(ctx, mover->object), when ? " and " : "",
                           when ? when : "");
}

void tl_quake_write_toggle(tl_import_ctx *ctx, const tl_quake_node *mover, const char *key,
                           const char *if_toggled, const char *otherwise, const char *when)
{
    const char *toggled = tl_arena_printf(ctx->arena, "entity(%s).vars.toggled",
                                          tl_quake_lua_name(ctx, mover->object));
    when = tl_quake_if_present(ctx, mover, when);
    tl_value flipped = as_lua(ctx, tl_arena_printf(ctx->arena, "not %s", toggled));
    tl_value value =
        as_lua(ctx, tl_arena_printf(ctx->arena, "%s and %s or %s", toggled, if_toggled, otherwise));
    tl_quake_on_activate(ctx, mover->controller,
                         tl_quake_set_var(ctx, mover->object, "toggled", flipped, when));
    tl_quake_on_activate(
        ctx, mover->controller,
        tl_quake_set_motion(ctx, mover, TL_MAP_OF(ctx->arena, {key, value}), when));
}

static void write_rotator(tl_import_ctx *ctx, const tl_quake_node *rotator)
{
    const tl_quake_behavior *does = &rotator->does;
    /* The world's own check does not reach a value that an activation sets. */
    if (fabs(does->speed) > TL_MAX_SPIN)
        tl_import_fail(ctx, tl_get(&rotator->entity->keys, "speed"),
                       "speed is %g, must be at most %g degrees a second", fabs(does->speed),
                       TL_MAX_SPIN);
    tl_value spin = tl_float(does->speed);
    tl_quake_set_key(ctx, rotator->object, "motion", "spin", does->awaits_use ? tl_int(0) : spin);
    if (!rotator->controller)
        return;
    tl_quoted on = tl_format_value(&spin);
    tl_quake_write_toggle(ctx, rotator, "spin", does->awaits_use ? on.text : "0",
                          does->awaits_use ? "0" : on.text, NULL);
}

/* A motion spins about the entity's up axis. The shape has been turned back by this rotation. */
static void tilt_to_axis(tl_import_ctx *ctx, const tl_quake_node *rotator)
{
    double half = rotator->does.axis == TL_QUAKE_ABOUT_X ? 0.5 : -0.5;
    tl_value rot = tl_quat_to_value(ctx->arena, (tl_quat){half, half, half, 0.5});
    tl_map_add(ctx->arena, &rotator->object->pose, "rot", rot);
}

static void carry_players(tl_import_ctx *ctx, const tl_quake_node *mover)
{
    tl_import_object *object = mover->object;
    tl_value attach = TL_MAP_OF(ctx->arena, {"to", tl_text("$self")}, {"mode", tl_text("walk")});
    tl_value detach = TL_MAP_OF(ctx->arena, {"from", tl_text("$self")});
    tl_quake_set_key(ctx, object, "trigger", "area", mover->deck);
    tl_quake_set_key(ctx, object, "trigger", "tags", tl_text("player"));
    tl_quake_react(ctx, object, "trigger", "on_enter",
                   (tl_quake_command){"attach", .fields = attach});
    tl_quake_react(ctx, object, "trigger", "on_exit",
                   (tl_quake_command){"detach", .fields = detach});
}

void tl_quake_add_mover(tl_quake_reader *self, tl_quake_node *mover)
{
    tl_import_ctx *ctx = self->ctx;
    if (mover->does.is_passable)
        tl_quake_add_volume(self, mover);
    else
        tl_quake_add_solid(self, mover);
    if (!mover->object)
        return;
    tl_value tags = tl_list();
    tl_list_add(ctx->arena, &tags, tl_text(MOVER_TAG));
    tl_map_add(ctx->arena, &mover->object->keys, "tags", tags);
    self->has_movers = true;
    if (mover->deck.kind == TL_MAP)
        carry_players(ctx, mover);
    if (mover->does.axis != TL_QUAKE_ABOUT_Z)
        tilt_to_axis(ctx, mover);
    if (mover->does.role == TL_QUAKE_PLATFORM)
        tl_quake_lower_platform(self, mover);
    else if (mover->does.role == TL_QUAKE_ROTATOR && !mover->has_pivot)
        tl_import_warn(ctx, &mover->draft.at,
                       "this func_rotating turns about its middle: it has no origin brush");
}

void tl_quake_move_start(tl_import_ctx *ctx, const tl_quake_node *mover, tl_vec3 pos)
{
    mover->object->pose = tl_map();
    /* It is written even if it is zero, since an entity without `pos` starts on its path. */
    tl_map_add(ctx->arena, &mover->object->pose, "pos", tl_vector(ctx->arena, tl_round_point(pos)));
}

void tl_quake_write_mover(tl_quake_reader *self, const tl_quake_node *mover)
{
    if (mover->does.role == TL_QUAKE_TRAIN)
        tl_quake_write_train(self, mover);
    else if (mover->does.role == TL_QUAKE_PLATFORM)
        tl_quake_write_platform(self, mover);
    else
        write_rotator(self->ctx, mover);
}

/* Otherwise a passing train would use up a `trigger_once`, open doors and be teleported. */
void tl_quake_make_triggers_ignore_movers(tl_quake_reader *self)
{
    tl_import_ctx *ctx = self->ctx;
    if (!self->has_movers)
        return;
    EACH_OBJECT (object, ctx) {
        const tl_value *trigger = tl_get(&object->keys, "trigger");
        bool has_filter = tl_get(trigger, "tags") || tl_get(trigger, "when");
        if ((trigger || object->role == TL_IMPORT_TRIGGER) && !has_filter)
            tl_quake_set_key(ctx, object, "trigger", "when", tl_text("not object.tags." MOVER_TAG));
    }
}
