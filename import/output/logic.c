/* Merges the logic that a format's reader writes, such as a door's commands. The world file records
 * what the last import wrote, so the user's additions, changes and deletions all stay. */
#include "import/output/merge.h"
#include "schema/check.h"

/* The checksums of one entity's logic, in the world file's record and in the source map. */
typedef struct logic_merger {
    const tl_merge *merge;
    const tl_import_object *object; /* NULL if it was erased */
    const char *earlier, *current;
} logic_merger;

static logic_merger merger_of(const tl_merge *merge, const char *name)
{
    const tl_import_object *object = tl_ordered_map_get(&merge->objects, name);
    const char *earlier = tl_ordered_map_get(&merge->recorded, name);
    return (logic_merger){merge, object, earlier ? earlier : "",
                          object ? tl_import_checksums(merge->ctx, object) : ""};
}

static bool is_among(const logic_merger *self, const char *checksums, tl_logic_checksum checksum)
{
    enum { BYTES_PER_WORK = 4096 };
    tl_import_add_work(self->merge->ctx, NULL, strlen(checksums) / BYTES_PER_WORK);
    return strstr(checksums, checksum.text) != NULL;
}

static bool is_stale(const logic_merger *self, const char *key, const char *member,
                     const tl_value *value)
{
    tl_logic_checksum checksum = tl_logic_checksum_of(key, member, value);
    return is_among(self, self->earlier, checksum) && !is_among(self, self->current, checksum);
}

static bool is_new(const logic_merger *self, const char *key, const char *member,
                   const tl_value *value)
{
    return !is_among(self, self->earlier, tl_logic_checksum_of(key, member, value));
}

/* Returns what is left of a component's member, or of the key itself if `member` is "", or null. */
static tl_value without_stale(const logic_merger *self, const char *key, const char *member,
                              const tl_value *value)
{
    if (!tl_has_itemized_value(key, member))
        return is_stale(self, key, member, value) ? tl_null() : *value;
    tl_value items = tl_view_as_list(value), kept = tl_list();
    EACH_ITEM (item, &items)
        if (!is_stale(self, key, member, item))
            tl_list_add(self->merge->ctx->arena, &kept, *item);
    return kept.size == items.size ? *value : kept.size > 0 ? kept : tl_null();
}

tl_value tl_merge_remove_stale_logic(const tl_merge *merge, const char *name,
                                     const tl_value *before)
{
    tl_value entity = *before;
    if (!name || !tl_ordered_map_get(&merge->recorded, name))
        return entity;
    logic_merger self = merger_of(merge, name);
    EACH_MEMBER (member, before) {
        const char *key = member->key.text;
        if (tl_is_one_of(key, "entities", "prefabs", "imported"))
            continue;
        tl_value rest = member->value;
        EACH_MEMBER (inner, &member->value) {
            tl_value left = without_stale(&self, key, inner->key.text, &inner->value);
            if (!tl_value_equal(&left, &inner->value))
                tl_merge_set(merge, &rest, inner->key.text, left);
        }
        const tl_value *wanted = self.object ? tl_get(&self.object->entity, key) : NULL;
        bool is_needed = rest.size > 0 || (wanted && wanted->kind == TL_MAP);
        if (rest.kind != TL_MAP)
            rest = without_stale(&self, key, "", &member->value);
        else if (!is_needed && is_stale(&self, key, "", NULL))
            rest = tl_null();
        if (!tl_value_equal(&rest, &member->value))
            tl_merge_set(merge, &entity, key, rest);
    }
    return entity;
}

static bool has_item(const tl_value *list, const tl_value *wanted)
{
    EACH_ITEM (item, list)
        if (tl_merge_matches(item, wanted))
            return true;
    return false;
}

static void add_new_items(const logic_merger *self, const tl_member *list, tl_value *entity)
{
    enum { PAIRS_PER_WORK = 64 };
    const char *key = list->key.text;
    tl_value own = tl_view_as_list(tl_merge_inherited(self->merge, entity, key));
    tl_value wanted = tl_view_as_list(&list->value), all = tl_list();
    tl_import_add_work(self->merge->ctx, NULL, (uint64_t)own.size * wanted.size / PAIRS_PER_WORK);
    EACH_ITEM (item, &own)
        tl_list_add(self->merge->ctx->arena, &all, *item);
    EACH_ITEM (item, &wanted)
        if (is_new(self, key, "", item) && !has_item(&own, item))
            tl_list_add(self->merge->ctx->arena, &all, *item);
    if (all.size > own.size)
        tl_merge_set(self->merge, entity, key, all);
}

/* Returns whether `part` is the controller that the source map puts between the object and its
 * `target` for a delay or a killtarget. A file without a record still leads to the target. */
static bool leads_to(const logic_merger *self, const tl_value *part, const tl_value *target)
{
    const char *name = tl_as_text(part);
    const tl_import_object *relay = name ? tl_ordered_map_get(&self->merge->objects, name) : NULL;
    if (self->merge->recorded.values.count > 0 || !relay || !target ||
        !tl_after_prefix(name, self->object->name))
        return false;
    EACH_ITEM (command, tl_get(tl_get(&relay->entity, "controller"), "on_activate"))
        if (tl_merge_matches(target, tl_get(command, "entity")))
            return true;
    return false;
}

/* The user may have tuned a command's delay or condition, so those do not count. */
static bool is_same_command(const logic_merger *self, const tl_value *written,
                            const tl_value *wanted)
{
    static const char *const keys[] = {"op", "component", "var", "tag", "name", "to", "lua"};
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        if (!tl_merge_matches(tl_get(written, keys[i]), tl_get(wanted, keys[i])))
            return false;
    return tl_merge_matches(tl_get(written, "entity"), tl_get(wanted, "entity")) ||
           leads_to(self, tl_get(wanted, "entity"), tl_get(written, "entity"));
}

/* Returns the index of the user's version of a command, or `own->size`. A command that the source
 * map still writes stands only for itself, since a train has several that are much alike. */
static uint32_t find_command(const logic_merger *self, const char *key, const char *reaction,
                             const tl_value *own, const tl_value *wanted)
{
    for (uint32_t i = 0; i < own->size; i++)
        if (tl_merge_matches(&own->items[i], wanted))
            return i;
    for (uint32_t i = 0; i < own->size; i++)
        if (is_same_command(self, &own->items[i], wanted) &&
            !is_among(self, self->current, tl_logic_checksum_of(key, reaction, &own->items[i])))
            return i;
    return own->size;
}

/* Returns whether the user has neither added, changed, reordered nor deleted a command. */
static bool is_untouched(const logic_merger *self, const char *key, const char *reaction,
                         const tl_value *own, const tl_value *wanted)
{
    const char *rest = self->earlier;
    EACH_ITEM (command, own) {
        rest = strstr(rest, tl_logic_checksum_of(key, reaction, command).text);
        if (!rest)
            return false;
        rest++;
    }
    EACH_ITEM (command, wanted)
        if (!is_new(self, key, reaction, command) && !has_item(own, command))
            return false;
    return true;
}

/* Returns the reaction with the commands that it lacks, or null if it lacks none. Their order
 * matters, so each goes after the one before it. */
static tl_value with_new_commands(const logic_merger *self, const char *key,
                                  const tl_member *reaction, const tl_value *written)
{
    enum { PAIRS_PER_WORK = 64 };
    tl_import_ctx *ctx = self->merge->ctx;
    tl_value own = tl_view_as_list(written), wanted = tl_view_as_list(&reaction->value);
    tl_import_add_work(ctx, &self->object->at,
                       (uint64_t)(own.size + wanted.size) * wanted.size / PAIRS_PER_WORK);
    if (ctx->is_export && is_untouched(self, key, reaction->key.text, &own, &wanted))
        return tl_merge_matches(&own, &wanted) ? tl_null() : reaction->value;
    tl_value *commands = TL_IMPORT_NEW(ctx, tl_value, own.size + wanted.size);
    uint32_t count = 0, next = 0;
    EACH_ITEM (command, &own)
        commands[count++] = *command;
    if (!self->earlier[0])
        next = count;
    EACH_ITEM (command, &wanted) {
        uint32_t found = find_command(self, key, reaction->key.text, &own, command);
        if (found < own.size) {
            next = find_command(self, key, reaction->key.text,
                                &(tl_value){TL_LIST, count, .items = commands}, command);
            if (!tl_merge_matches(tl_get(&commands[next], "entity"), tl_get(command, "entity")))
                tl_merge_set(self->merge, &commands[next], "entity", *tl_get(command, "entity"));
            next++;
        } else if (is_new(self, key, reaction->key.text, command)) {
            memmove(&commands[next + 1], &commands[next], (count++ - next) * sizeof *commands);
            commands[next++] = *command;
        }
    }
    tl_value merged = {TL_LIST, count, .items = commands};
    if (tl_value_equal(&merged, &own))
        return tl_null();
    return count == 1 && reaction->value.kind != TL_LIST ? commands[0] : merged;
}

/* Earlier releases wrote these too, so a file without a record lacks them by the user's choice. */
static bool may_have_been_deleted(const logic_merger *self, const char *member)
{
    return self->merge->recorded.values.count == 0 && !self->merge->ctx->is_export &&
           (tl_is_one_of(member, "once", "single_use", "cooldown") ||
            strcmp(member, "activates") == 0 || strcmp(member, "target") == 0);
}

static void merge_members(const logic_merger *self, const tl_member *component, tl_value *entity)
{
    const char *key = component->key.text;
    EACH_MEMBER (member, &component->value) {
        const char *name = member->key.text;
        const tl_value *own = tl_merge_member(self->merge, entity, key, name);
        tl_value value = tl_null();
        if (tl_is_reaction_key(name))
            value = with_new_commands(self, key, member, own);
        else if (own ? leads_to(self, &member->value, own)
                     : is_new(self, key, name, &member->value) &&
                           !may_have_been_deleted(self, name))
            value = member->value;
        if (value.kind != TL_NULL)
            tl_merge_set_member(self->merge, entity, key, name, value);
    }
}

void tl_merge_add_logic(const tl_merge *merge, const tl_import_object *object, tl_value *entity)
{
    logic_merger self = merger_of(merge, object->name);
    tl_value logic = tl_import_logic_of(merge->ctx, object);
    EACH_MEMBER (member, &logic) {
        const char *key = member->key.text;
        const tl_value *own = tl_merge_inherited(merge, entity, key);
        bool is_map = member->value.kind == TL_MAP;
        bool is_deleted_trigger = object->role == TL_IMPORT_TRIGGER && strcmp(key, "trigger") == 0;
        if (tl_has_itemized_value(key, ""))
            add_new_items(&self, member, entity);
        else if (is_map && (own ? own->kind == TL_MAP : strcmp(key, "connectors") == 0))
            merge_members(&self, member, entity);
        else if (!own && !is_deleted_trigger &&
                 is_new(&self, key, "", is_map ? NULL : &member->value))
            tl_merge_set(merge, entity, key, *tl_get(&object->entity, key));
    }
}
