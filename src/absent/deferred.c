/* Holds the commands that target an absent entity, and runs them when it returns. */
#include "absent/capture.h"

#include <ctype.h>

tl_absent_record *tl_absent_containing(const tl_world *world, const char *name)
{
    if (tl_peek_named(world, name))
        return NULL;
    tl_absent_record *record = tl_absent_named(&world->absences.players, name);
    if (record || (record = tl_absent_named(&world->absences.entities, name)))
        return record;
    const char *slash = strrchr(name, '/');
    if (!slash)
        return NULL;
    return tl_absent_containing(world, tl_arena_text(world->scratch, name, (size_t)(slash - name)));
}

static const char *const roles[] = {"$self", "$object", "$collider", "$target"};

/* Several absent players may have spawned children of the same name, so this searches only the
 * records of the entities that the reaction refers to. */
static tl_absent_record *record_with_child(tl_world *world, const char *name,
                                           const tl_reaction_context *context)
{
    for (size_t i = 0; i < TL_COUNT(roles); i++) {
        tl_absent_record *record = tl_absent_record_of(world, tl_entity_in_role(roles[i], context));
        tl_absent_entities entities = tl_absent_unpack(world, record);
        TL_EACH (saved, entities)
            if (!saved->despawned && strcmp(saved->name, name) == 0)
                return record;
    }
    return NULL;
}

static tl_absent_record *record_for(tl_world *world, const char *name,
                                    const tl_reaction_context *context)
{
    if (name && name[0] == '$')
        return tl_absent_record_of(world, tl_entity_in_role(name, context));
    /* Only timers defer on a plain name. Otherwise a graph could defer a command every tick. */
    if (!name || !world->rules.in_timer || tl_peek_named(world, name))
        return NULL;
    tl_absent_record *record = record_with_child(world, name, context);
    return record ? record : tl_absent_containing(world, name);
}

static bool is_part_of_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *source, const char *word)
{
    for (const char *at = source; (at = strstr(at, word)); at++)
        if ((at == source || !is_part_of_word(at[-1])) && !is_part_of_word(at[strlen(word)]))
            return true;
    return false;
}

/* A script's effects are unknown, so any role ($self etc.) that it mentions counts as a target. */
static tl_absent_record *absent_script_target(tl_world *world, const char *source,
                                              const tl_reaction_context *context)
{
    for (size_t i = 0; i < TL_COUNT(roles); i++) {
        tl_absent_record *record = record_for(world, roles[i], context);
        if (record && (!source || mentions(source, roles[i] + 1)))
            return record;
    }
    return tl_absent_record_of(world, context->subject);
}

static tl_absent_record *absent_target(tl_world *world, const tl_value *command,
                                       const tl_reaction_context *context)
{
    tl_op op = tl_op_of(command);
    if (op == TL_OP_KICK || op == TL_OP_UNBAN)
        return NULL; /* they concern the account, which may be unable to return */
    if (op == TL_OP_SCRIPT)
        return absent_script_target(world, tl_get_text(command, "lua"), context);
    static const char *const fields[] = {"entity", "parent", "to", "target", "object"};
    for (size_t i = 0; i < TL_COUNT(fields); i++) {
        tl_absent_record *record = record_for(world, tl_get_text(command, fields[i]), context);
        if (record)
            return record;
    }
    bool uses_subject = !tl_get(command, "entity") && tl_op_needs_entity(op);
    return uses_subject ? tl_absent_record_of(world, context->subject) : NULL;
}

bool tl_defer_if_absent(tl_world *world, tl_timer timer)
{
    if (world->absences.identities.count == 0)
        return false;
    tl_absent_record *record = timer.action
                                   ? absent_target(world, &timer.action->command, &timer.context)
                                   : tl_absent_record_of(world, timer.context.target);
    if (!record || !record->identity)
        return false;
    if (record->deferred.count >= TL_MAX_DEFERRED) {
        tl_report_error(world, timer.context.self, TL_ERR_LIMIT,
                        "%d commands wait for %s to return, which is the limit", TL_MAX_DEFERRED,
                        tl_quote(record->name).text);
        return true;
    }
    timer.due_tick = world->rules.in_timer ? world->tick : 0;
    timer.due_time = 0;
    tl_timer *deferred = tl_timer_create(world, tl_timer_owned_copy(world, &timer));
    TL_APPEND(&world->heap, record->deferred) = deferred;
    return true;
}

tl_timer_list tl_take_deferred(tl_world *world, tl_absent_record **record)
{
    if (!*record)
        return (tl_timer_list){0};
    tl_timer_list deferred = (*record)->deferred;
    (*record)->deferred = (tl_timer_list){0};
    if (!(*record)->entities) {
        tl_absent_destroy(world, *record);
        *record = NULL;
    }
    return deferred;
}

/* Commands from timers run late in this tick, so that an `on_enter` can still replace a timer of
 * the earlier `on_exit`. The rest are exit reactions, and run now, before any enter. */
void tl_run_deferred(tl_world *world, tl_timer_list deferred)
{
    TL_EACH (timer, deferred) {
        if ((*timer)->due_tick > 0)
            tl_timer_requeue(world, *timer);
        else
            tl_timer_run(world, *timer);
    }
    tl_heap_free(&world->heap, deferred.items);
}
