/* Makes a func_train follow its route. Most routes are one `motion`. Any other is cut into
 * sections that are, and reactions start each in turn. The train's var `section` is then the number
 * of the current one, negative once that has ended, and 0 before the first. */
#include "import/quake/route.h"

/* A teleport ends this far above its corner, so that the train then arrives as at any other. */
#define JUMP_GAP_METRES 0.001

typedef struct section {
    int number;                 /* from 1 */
    uint32_t first, last;       /* indexes of stops */
    bool loops;                 /* it is a whole loop, and never ends */
    const struct section *next; /* may be NULL */
} section;

typedef struct train_writer {
    tl_import_ctx *ctx;
    const tl_quake_node *train;
    tl_quake_route route;
    TL_ARRAY(section) sections;
    const char *current; /* Lua for the var `section` */
} train_writer;

static bool ends_section(const tl_quake_route *route, uint32_t index)
{
    const tl_quake_stop *stop = &route->stops.items[index];
    return index + 1 == route->stops.count || (route->loops && index == route->loop_start) ||
           stop->awaits_use || stop->speed != stop[-1].speed || stop->is_jump || stop[1].is_jump;
}

static void cut_into_sections(train_writer *self)
{
    const tl_quake_route *route = &self->route;
    for (uint32_t first = 0, last = 1; last < route->stops.count; last++) {
        if (!ends_section(route, last))
            continue;
        section added = {(int)self->sections.count + 1, .first = first, .last = last};
        TL_APPEND_IN(self->ctx->arena, self->sections) = added;
        first = last;
    }
    section *final = &self->sections.items[self->sections.count - 1];
    TL_EACH (each, self->sections) {
        if (each != final)
            each->next = each + 1;
        if (route->loops && each->first == route->loop_start)
            final->next = each;
    }
    const tl_quake_stop *end = &route->stops.items[final->last];
    final->loops = final->next == final && !end->awaits_use && !end->is_jump;
    if (final->loops)
        final->next = NULL;
}

/* Returns the stops that are the points of the section's `path`. */
static const tl_quake_stop *points_of(const train_writer *self, const section *part,
                                      uint32_t *count)
{
    const tl_quake_stop *stops = self->route.stops.items;
    uint32_t first = stops[part->last].is_jump ? part->last : part->first;
    *count = part->last - first + !part->loops;
    return &stops[first];
}

static tl_value motion_of(const train_writer *self, const section *part)
{
    tl_arena *arena = self->ctx->arena;
    uint32_t count;
    const tl_quake_stop *points = points_of(self, part, &count);
    tl_value path = tl_list(), waits = tl_list();
    bool waits_differ = false;
    for (uint32_t i = 0; i < count; i++) {
        tl_list_add(arena, &path, tl_vector(arena, points[i].pos));
        tl_list_add(arena, &waits, tl_float(points[i].wait));
        waits_differ |= points[i].wait != points[0].wait;
    }
    return TL_MAP_OF(arena, {"path", path},
                     {"speed", tl_float(self->route.stops.items[part->first].speed)},
                     {"wait", waits_differ ? waits : waits.items[0]},
                     {"repeat", tl_text(part->loops ? "loop" : "once")});
}

static tl_vec3 start_of(const train_writer *self, const section *part)
{
    const tl_quake_stop *stops = self->route.stops.items, *end = &stops[part->last];
    return end->is_jump ? tl_round_point(tl_add(end->pos, (tl_vec3){0, 0, JUMP_GAP_METRES}))
                        : stops[part->first].pos;
}

static const char *is_in_section(const train_writer *self, int number)
{
    return tl_arena_printf(self->ctx->arena, "%s == %d", self->current, number);
}

static const char *has_reached(const train_writer *self, const section *part, uint32_t point)
{
    return tl_arena_printf(self->ctx->arena, "event.point == %u and %s", point,
                           is_in_section(self, part->number));
}

static void on_arrive(const train_writer *self, tl_quake_command command)
{
    tl_quake_react(self->ctx, self->train->object, "motion", "on_arrive", command);
}

/* Starts `next` once `ended` has ended, or at the first activation if that is NULL. */
static void write_departure(const train_writer *self, const section *ended, const section *next)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_quake_node *train = self->train;
    const tl_quake_stop *stops = self->route.stops.items;
    const char *when =
        tl_quake_if_present(ctx, train, is_in_section(self, ended ? -ended->number : 0));
    tl_value start = TL_MAP_OF(ctx->arena, {"pos", tl_vector(ctx->arena, start_of(self, next))});
    tl_quake_command commands[] = {
        {"teleport", train->object, start, .when = when},
        tl_quake_set_motion(ctx, train, motion_of(self, next), when),
        tl_quake_set_var(ctx, train->object, "section", tl_int(next->number), when)};
    for (size_t i = stops[next->last].is_jump ? 0 : 1; i < TL_COUNT(commands); i++) {
        if (!ended || stops[ended->last].awaits_use) {
            tl_quake_on_activate(ctx, train->controller, commands[i]);
            continue;
        }
        /* Every arrival starts the delay, and the timer leaves only that of the latest. */
        commands[i].delay = stops[ended->last].wait;
        if (commands[i].delay > 0)
            commands[i].timer = tl_arena_printf(ctx->arena, "%s %d", commands[i].op, ended->number);
        on_arrive(self, commands[i]);
    }
}

static void write_arrivals(const train_writer *self, const section *part)
{
    uint32_t count;
    const tl_quake_stop *points = points_of(self, part, &count);
    for (uint32_t i = count > 1 && !part->loops ? 1 : 0; i < count; i++)
        if (points[i].fires)
            on_arrive(self, (tl_quake_command){"activate", points[i].fires,
                                               .when = has_reached(self, part, i + 1)});
    if (part->next)
        on_arrive(self, tl_quake_set_var(self->ctx, self->train->object, "section",
                                         tl_int(-part->number), has_reached(self, part, count)));
}

/* An activation stops the train on its way, and the next one lets it go on. */
static void write_pausing(const train_writer *self)
{
    tl_arena *arena = self->ctx->arena;
    tl_buffer *speeds = tl_import_new_buffer(self->ctx);
    TL_EACH (part, self->sections) {
        tl_value speed = tl_float(self->route.stops.items[part->first].speed);
        tl_quoted text = tl_format_value(&speed);
        tl_buffer_append(speeds, text.text, strlen(text.text));
        tl_buffer_append_byte(speeds, part->number < (int)self->sections.count ? ',' : '\0');
    }
    const char *speed = (const char *)speeds->bytes;
    if (self->sections.count > 1)
        speed = tl_arena_printf(arena, "({%s})[%s]", speed, self->current);
    tl_quake_write_toggle(self->ctx, self->train, "speed", "0", speed,
                          tl_arena_printf(arena, "%s > 0", self->current));
}

static void write_start(const train_writer *self)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_quake_node *train = self->train;
    const section *first = self->sections.items;
    if (train->does.awaits_use) {
        tl_quake_set_key(ctx, train->object, "motion", "speed", tl_int(0));
        return;
    }
    tl_quake_move_start(ctx, train, start_of(self, first));
    tl_value motion = motion_of(self, first);
    EACH_MEMBER (member, &motion)
        tl_quake_set_key(ctx, train->object, "motion", member->key.text, member->value);
}

void tl_quake_write_train(tl_quake_reader *self, const tl_quake_node *train)
{
    tl_import_ctx *ctx = self->ctx;
    train_writer writer = {ctx, train, tl_quake_find_route(self, train),
                           .current = tl_arena_printf(ctx->arena, "(entity(%s).vars.section or %d)",
                                                      tl_quake_lua_name(ctx, train->object),
                                                      train->does.awaits_use ? 0 : 1)};
    if (writer.route.stops.count > 0)
        tl_quake_move_start(ctx, train, writer.route.stops.items[0].pos);
    if (writer.route.stops.count < 2)
        return;
    cut_into_sections(&writer);
    write_start(&writer);
    /* The order matters: no command may see a `section` that a departure has just set. */
    if (train->controller && train->does.toggles)
        write_pausing(&writer);
    TL_EACH (part, writer.sections)
        write_arrivals(&writer, part);
    if (train->does.awaits_use)
        write_departure(&writer, NULL, writer.sections.items);
    TL_EACH (part, writer.sections)
        if (part->next)
            write_departure(&writer, part, part->next);
}
