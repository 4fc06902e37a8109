/* Joins a player: creates its entity from the prefab, then applies its remembered state. */
#include "absent/capture.h"

#define SAME_START_METRES 2.0 /* a handover's token has the position of a few ticks before */

static tl_absent_record *record_to_restore(const tl_world *world, const char *account)
{
    return account && world->settings.remember ? tl_absent_with_account(world, account) : NULL;
}

bool tl_world_remembered_pose(const tl_world *world, const char *account, tl_vec3 *pos, double *yaw)
{
    if (world->heap.failed)
        return false;
    const tl_player *player = tl_player_with_account(world, account);
    const tl_absent_record *record = record_to_restore(world, account);
    tl_pose pose;
    if (player && player->entity) {
        if (!world->settings.remember || player->forgotten || !player->entity->placed)
            return false;
        pose = tl_pose_now(world, player->entity);
    } else if (record && record->placed) {
        pose = record->pose;
    } else {
        return false;
    }
    *pos = pose.pos;
    *yaw = tl_quat_yaw(pose.rot, world->settings.up);
    return true;
}

/* Turns `old` or `old/child` into `new` or `new/child`. Other or too long names are unchanged. */
static const char *renamed(tl_arena *arena, const char *name, const char *old, const char *new)
{
    const char *rest = name ? tl_after_prefix(name, old) : NULL;
    bool matches =
        rest && (rest[0] == '\0' || rest[0] == '/') && strlen(new) + strlen(rest) <= TL_MAX_NAME;
    return matches ? tl_flat_path(arena, new, rest) : name;
}

/* Renames a player whose old name is taken. Its `once_per_object` uses move to the new name. */
static void rename_record(tl_world *world, tl_absent_record *record, tl_absent_entities entities,
                          const char *name)
{
    tl_absent_pack(world, record, entities);
    tl_entities all_entities = tl_all_entities(world);
    TL_EACH (entity, all_entities) {
        tl_interactable *state = tl_interactable_state(*entity);
        if (state && tl_atom_set_remove(&world->atoms, &state->used_by, record->name))
            tl_atom_set_add(&world->atoms, &state->used_by, name);
    }
    tl_heap_free(&world->heap, record->name);
    record->name = tl_heap_copy_text(&world->heap, name);
}

/* Filters out children that were despawned in play. `dropped` gets the top of each subtree. */
static tl_blueprints without_despawned(tl_world *world, tl_blueprints all,
                                       tl_absent_entities entities, tl_atom_set *dropped)
{
    tl_blueprints kept = {.items = all.items, .count = 1};
    uint32_t *indexes = tl_arena_alloc(world->scratch, all.count * sizeof *indexes);
    indexes[0] = 0;
    for (uint32_t i = 1; i < all.count; i++) {
        tl_blueprint blueprint = all.items[i];
        blueprint.parent = indexes[blueprint.parent];
        indexes[i] = TL_NO_PARENT;
        if (blueprint.parent == TL_NO_PARENT)
            continue;
        if (tl_was_despawned(entities, blueprint.name)) {
            TL_APPEND_IN(world->scratch, *dropped) = blueprint.name;
            continue;
        }
        indexes[i] = kept.count;
        kept.items[kept.count++] = blueprint;
    }
    return kept;
}

static tl_value spawn_keys(tl_arena *arena, const tl_join *join, const tl_absent_record *record)
{
    tl_value keys = TL_MAP_OF(arena, {"name", tl_text(join->name)}, {"transient", tl_bool(true)});
    if (join->has_pos || (record && record->placed))
        tl_map_add(arena, &keys, "pos",
                   tl_vector(arena, join->has_pos ? join->pos : record->pose.pos));
    if (join->has_yaw)
        tl_map_add(arena, &keys, "yaw", tl_float(join->yaw));
    return keys;
}

static void grant_tags(tl_world *world, tl_player *player, tl_texts tags)
{
    const tl_atom_set *entity_tags = &player->entity->extras->tags;
    tl_value gates = tl_gates_to_rows(world, player->entity);
    TL_EACH (tag, tags) {
        if (entity_tags->count == TL_MAX_TAGS || tl_has_tag(player->entity, *tag))
            continue;
        tl_set_tag(world, player->entity, *tag, true);
        tl_atom_set_add(&world->atoms, &player->token_tags, *tag);
    }
    tl_graphs_update_membership(world, player->entity);
    tl_gates_from_rows(world, player->entity, &gates);
}

static void grant_vars(tl_world *world, tl_entity *entity, const tl_value *vars)
{
    tl_set_vars(world, entity, vars);
    EACH_MEMBER (var, vars)
        tl_mark_player_var(world, entity, var->key.text);
}

typedef struct join_state {
    const tl_value *fields;
    uint64_t sender;
    tl_join join;                /* the fields, once they are checked */
    tl_absent_record *record;    /* or NULL */
    tl_absent_entities entities; /* the record's entities, under the player's current name */
    tl_atom_set dropped;         /* prefab children that stay despawned */
    tl_entity *entity;
} join_state;

static tl_status make_entity(tl_world *world, join_state *self, tl_error *err)
{
    const tl_join *join = &self->join;
    self->entities = tl_absent_unpack(world, self->record);
    TL_EACH (saved, self->entities) {
        saved->name = renamed(world->scratch, saved->name, self->record->name, join->name);
        saved->parent = renamed(world->scratch, saved->parent, self->record->name, join->name);
    }
    tl_checker checker = tl_checker_for(world, NULL);
    tl_value keys = spawn_keys(world->scratch, join, self->record);
    tl_blueprints all;
    if (!tl_expand_player(world, &checker, join->prefab, &keys, &all))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    return tl_spawn_blueprints(world, without_despawned(world, all, self->entities, &self->dropped),
                               &keys, self->sender, &self->entity, err);
}

static tl_restored_list restore(tl_world *world, tl_player *player, const join_state *self)
{
    tl_absent_record *record = player->unused_children = self->record;
    tl_absent_remove(world, record);
    tl_atom_release(&world->atoms, record->prefab);
    record->prefab = NULL;
    /* The same yaw keeps the tilt too, or standing up could swing the core through a wall. */
    if (!self->join.has_yaw || self->join.yaw == tl_quat_yaw(record->pose.rot, world->settings.up))
        tl_set_pose(world, player->entity, (tl_move){.rot = &record->pose.rot});
    if (record->has_core)
        player->entity->extras->last_core =
            (tl_last_core){record->pose.pos, record->core_offset, true};
    if (strcmp(record->name, player->name) != 0)
        rename_record(world, record, self->entities, player->name);
    tl_definitions definitions = tl_player_definitions(world, player);
    tl_restored_list restored = {0};
    tl_restore_record(world, player->entity, &definitions, record, &restored);
    return restored;
}

static tl_status check_rode(tl_world *world, void *account, tl_error *err)
{
    (void)err;
    tl_absent_entities entities = tl_absent_unpack(world, record_to_restore(world, account));
    return entities.count > 0 && entities.items[0].ride.carrier ? TL_OK : TL_ERR_UNKNOWN_ENTITY;
}

bool tl_world_left_riding(tl_world *world, const char *account)
{
    return account && tl_guarded_call(world, check_rode, (void *)account, NULL) == TL_OK;
}

/* A ferry goes on during a restart. A seat or the wheel may have been taken, so only walkers return
 * to their carrier, and only if they have not been sent to start elsewhere. */
static void return_to_carrier(tl_world *world, const join_state *self, tl_vec3 left_at)
{
    const tl_last_ride *ride = &self->entities.items[0].ride;
    tl_entity *entity = self->entity, *carrier = tl_entity_named(world, ride->carrier);
    if (!ride->walks || !carrier || !carrier->live || !carrier->placed || !entity->placed ||
        entity->is_static || entity->despawning ||
        tl_length(tl_sub(tl_pose_now(world, entity).pos, left_at)) > SAME_START_METRES ||
        tl_depends_on(world, carrier, entity) ||
        tl_check_depth(world, entity, carrier, NULL) != TL_OK)
        return;
    tl_attach(world, entity, carrier, TL_RIDE_WALK, &ride->local_pos);
}

static void emit_events(tl_world *world, const join_state *self, tl_restored_list restored)
{
    tl_announce_appearance(world, TL_EVENT_SPAWNED, self->entity);
    TL_EACH (name, self->dropped)
        if (!tl_entity_named(world, *name))
            tl_emit_event(
                world, &(tl_event){TL_EVENT_DESPAWNED, .entity = tl_event_copy_text(world, *name)},
                (tl_event_scope){.subject = self->entity});
    TL_EACH (saved, restored)
        tl_emit_restored(world, saved, self->entity);
    grant_vars(world, self->entity, self->join.vars);
}

static tl_status add_player(tl_world *world, join_state *self, tl_error *err)
{
    const tl_join *join = &self->join;
    /* If the account disconnected in this tick, despawn it now so that its record exists. */
    tl_player *earlier = join->account ? tl_player_with_account(world, join->account) : NULL;
    if (earlier && earlier->disconnected)
        tl_despawn(world, earlier->entity, TL_REASON_DISCONNECTED);
    const tl_absent_record *same_name = tl_absent_named(&world->absences.players, join->name);
    tl_absent_record *stored = join->account ? tl_absent_with_account(world, join->account) : NULL;
    if (tl_player_named(world, join->name) || tl_player_with_sender(world, self->sender) ||
        (join->account && tl_player_with_account(world, join->account)) ||
        (same_name && same_name != stored))
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                       tl_quote(join->name).text);

    self->record = record_to_restore(world, join->account);
    tl_status status = make_entity(world, self, err);
    if (status != TL_OK)
        return status;
    tl_player *player =
        tl_player_create(world, join->name, join->account, join->prefab, self->sender);
    /* A mistaken `remember: false` in the world file must not erase any player's saved state. */
    player->was_remembered = world->settings.remember;
    player->forgotten = stored && !self->record;
    tl_player_set_entity(world, player, self->entity);
    tl_restored_list restored = self->record ? restore(world, player, self) : (tl_restored_list){0};
    grant_tags(world, player, join->tags);
    tl_participant_join(world, join, self->sender);
    tl_vec3 left_at = self->record ? self->record->pose.pos : (tl_vec3){0};
    emit_events(world, self, restored);
    if (self->record)
        return_to_carrier(world, self, left_at);
    tl_run_deferred(world, tl_take_deferred(world, &player->unused_children));
    return TL_OK;
}

static void run_tag_command(tl_world *world, tl_entity *entity, tl_op op, const char *tag)
{
    tl_do_tag(world, &(tl_resolved_command){{op, .name = tag}, .entity = entity}, NULL);
}

/* For a resumed session: the new token's tags and team replace those of the old token. */
static tl_status apply_new_token(tl_world *world, const tl_join *join, tl_error *err)
{
    tl_player *player = tl_player_named(world, join->name);
    if (!player || !player->entity)
        return tl_unknown_entity(join->name, err);
    tl_entity *entity = player->entity;
    tl_value gates = tl_gates_to_rows(world, entity);
    tl_value old = tl_atom_set_to_value(world->scratch, &player->token_tags);
    EACH_ITEM (tag, &old)
        if (!tl_texts_have(join->tags, tag->text))
            run_tag_command(world, entity, TL_OP_UNTAG, tag->text);
    TL_EACH (tag, join->tags) {
        if (tl_has_tag(entity, *tag))
            continue;
        run_tag_command(world, entity, TL_OP_TAG, *tag);
        tl_atom_set_add(&world->atoms, &player->token_tags, *tag);
    }
    tl_gates_from_rows(world, entity, &gates);
    tl_participant_join(world, join, player->sender);
    grant_vars(world, entity, join->vars);
    return TL_OK;
}

/* Validation drops null vars, but they are needed here because a null unsets a var. */
static tl_value with_nulls(tl_arena *arena, const tl_value *checked, const tl_value *given)
{
    tl_value vars = tl_map_copy(arena, checked);
    EACH_MEMBER (member, given)
        if (member->value.kind == TL_NULL)
            tl_map_add(arena, &vars, member->key.text, tl_null());
    return vars;
}

/* An observer that resumes with a new token keeps the sender that it first joined as. */
static tl_status add_observer(tl_world *world, const join_state *self)
{
    const tl_participant *earlier =
        self->join.resumed ? tl_participant_named(world, self->join.name) : NULL;
    tl_participant_join(world, &self->join, earlier ? earlier->sender : self->sender);
    return TL_OK;
}

static tl_status join(tl_world *world, void *context, tl_error *err)
{
    join_state *self = context;
    tl_begin_tick(world);
    tl_checker checker = tl_checker_for(world, NULL);
    tl_value checked;
    if (!tl_check(&checker, &tl_join_keys, TL_CHECK_WHOLE, self->fields, &checked))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    tl_read_struct(&tl_join_keys, &checked, &self->join, world->scratch);
    tl_value vars = with_nulls(world->scratch, self->join.vars, tl_get(self->fields, "vars"));
    self->join.vars = &vars;

    const char *account = self->join.is_observer ? self->join.name : self->join.account;
    tl_kick kick = tl_world_find_kick(world, (tl_applicant){.account = account});
    if (kick.code)
        return tl_kick_describe(&kick, err);
    tl_status status = self->join.is_observer ? add_observer(world, self)
                       : self->join.resumed   ? apply_new_token(world, &self->join, err)
                                              : add_player(world, self, err);
    /* The new session may reconnect, unless a reaction has just kicked it too. */
    tl_ban *recent = tl_ban_find(world, &world->recent_kicks, account);
    if (status == TL_OK && recent && !tl_pending_kick_of(world, self->join.name))
        tl_ban_remove(world, &world->recent_kicks, recent);
    return status;
}

tl_status tl_world_join(tl_world *world, const tl_value *fields, uint64_t sender, tl_error *err)
{
    return tl_guarded_call(world, join, &(join_state){fields, .sender = sender}, err);
}
