/* Commands that are aimed at an absent entity wait for it to return. */
#include "absent/capture.h"

#include <ctype.h>

tl_absent_record *tl_absent_containing(const tl_world *world, const char *name)
{
    if (tl_entity_named(world, name))
        return NULL;
    tl_absent_record *record = tl_absent_named(&world->absences.players, name);
    if (record || (record = tl_absent_named(&world->absences.entities, name)))
        return record;
    /* A child, such as ann/hand. */
    const char *slash = strrchr(name, '/');
    return slash ? tl_absent_containing(world,
                                        tl_arena_text(world->scratch, name, (size_t)(slash - name)))
                 : NULL;
}

static const char *const roles[] = {"$self", "$object", "$collider", "$target"};

/* Many absent players may each have a spawned child of one name, so only those that the reaction is
 * about are searched. */
static tl_absent_record *record_with_child(tl_world *world, const char *name,
                                           const tl_reaction_context *cue)
{
    for (size_t i = 0; i < TL_COUNT(roles); i++) {
        tl_absent_record *record = tl_record_of(world, tl_entity_in_role(roles[i], cue));
        tl_absent_entities entities = tl_absent_unpack(world, record);
        TL_EACH (saved, entities)
            if (!saved->despawned && strcmp(saved->name, name) == 0)
                return record;
    }
    return NULL;
}

static tl_absent_record *record_for(tl_world *world, const char *name,
                                    const tl_reaction_context *cue)
{
    if (name && name[0] == '$')
        return tl_record_of(world, tl_entity_in_role(name, cue));
    /* Else a graph that names an absent player would pile up a command in every tick. */
    if (!name || !world->rules.in_timer || tl_entity_named(world, name))
        return NULL;
    tl_absent_record *record = record_with_child(world, name, cue);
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

/* What a script will do is not known beforehand, so it is aimed at whomever it mentions. */
static tl_absent_record *absent_script_target(tl_world *world, const char *source,
                                              const tl_reaction_context *cue)
{
    for (size_t i = 0; i < TL_COUNT(roles); i++) {
        tl_absent_record *record = record_for(world, roles[i], cue);
        if (record && (!source || mentions(source, roles[i] + 1)))
            return record;
    }
    return tl_record_of(world, cue->subject);
}

static tl_absent_record *absent_target(tl_world *world, const tl_value *command,
                                       const tl_reaction_context *cue)
{
    tl_op op = tl_op_of(command);
    if (op == TL_OP_SCRIPT)
        return absent_script_target(world, tl_as_text(tl_get(command, "lua")), cue);
    static const char *const fields[] = {"entity", "parent", "to", "target", "object"};
    for (size_t i = 0; i < TL_COUNT(fields); i++) {
        tl_absent_record *record = record_for(world, tl_as_text(tl_get(command, fields[i])), cue);
        if (record)
            return record;
    }
    bool has_default = !tl_get(command, "entity") && tl_op_needs_entity(op);
    return has_default ? tl_record_of(world, cue->subject) : NULL;
}

bool tl_defer_if_absent(tl_world *world, tl_timer timer)
{
    if (world->absences.identities.count == 0)
        return false;
    tl_absent_record *record = timer.action
                                   ? absent_target(world, &timer.action->command, &timer.context)
                                   : tl_record_of(world, timer.context.target);
    if (!record || !record->identity)
        return false;
    if (record->deferred.count >= TL_MAX_DEFERRED) {
        tl_error report;
        tl_fail(&report, TL_ERR_LIMIT, "%d commands wait for %s to return, which is the limit",
                TL_MAX_DEFERRED, tl_quote(record->name).text);
        tl_report_reaction_error(world, &timer.context, TL_ERR_LIMIT, "%s", report.message);
        return true;
    }
    timer.due_tick = world->rules.in_timer ? world->tick : 0;
    tl_timer *kept = tl_timer_create(world, tl_timer_detach(world, &timer));
    TL_APPEND(&world->heap, record->deferred) = kept;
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

/* Delayed commands run late in this tick, so that an `on_enter` can still replace the timer of the
 * `on_exit` before it. The others are reactions to late exits, which must come before any enter. */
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
