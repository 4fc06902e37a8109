/* The `unban` and `bans` commands. */
#include "commands/commands.h"

enum { BANS_PER_PAGE = 1000 };

/* An account goes before an entity's name, which several banned accounts may have had in turn. */
static tl_ban *find_ban(const tl_world *world, const char *name)
{
    tl_ban *found = tl_ban_find(world, &world->bans, name);
    if (found || !strchr(name, '~'))
        return found; /* only a numbered name differs from its account's */
    TL_EACH_LINKED (tl_ban, ban, world->bans.in_order, in_order)
        if (!tl_ban_has_expired(world, ban) && strcmp(ban->entity, name) == 0)
            found = ban;
    return found;
}

tl_status tl_do_unban(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const char *name = resolved->command.entity;
    const tl_entity *role = tl_object_in_role(name, resolved->context);
    name = role ? role->name : name;
    tl_ban *ban = find_ban(world, name);
    if (!ban)
        return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "%s is not banned", tl_quote(name).text);
    tl_event event = {TL_EVENT_UNBANNED, .entity = tl_event_copy_text(world, ban->entity),
                      .details = tl_event_detail(world, "account", tl_text(ban->account))};
    tl_ban_remove(world, &world->bans, ban);
    tl_emit_event(world, &event, (tl_event_scope){0});
    return TL_OK;
}

static tl_value describe_ban(tl_arena *arena, const tl_ban *ban)
{
    tl_value row =
        TL_MAP_OF(arena, {"entity", tl_text(ban->entity)}, {"account", tl_text(ban->account)},
                  {"banned_until", tl_float(ban->until)});
    tl_map_add_text(arena, &row, "reason", ban->reason);
    return row;
}

/* The cursor is the `seq` of the last ban listed, so changes between pages skip no other ban. */
static tl_value list_page(tl_world *world, uint64_t cursor)
{
    tl_value rows = tl_list(), page = tl_map();
    TL_EACH_LINKED (tl_ban, ban, world->bans.in_order, in_order) {
        if (ban->seq <= cursor || tl_ban_has_expired(world, ban))
            continue;
        if (rows.size == BANS_PER_PAGE) {
            tl_map_add(world->scratch, &page, "cursor", tl_int((int64_t)cursor));
            break;
        }
        tl_list_add(world->scratch, &rows, describe_ban(world->scratch, ban));
        cursor = ban->seq;
    }
    tl_map_add(world->scratch, &page, "bans", rows);
    return page;
}

tl_status tl_do_bans(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    if (resolved->context)
        return tl_fail(err, TL_ERR_UNKNOWN_OP, "bans is for backends, not reactions or scripts");
    tl_value page = list_page(world, (uint64_t)tl_as_number(resolved->command.value, 0));
    tl_event result = {TL_EVENT_RESULT, .ref = tl_event_copy_value(world, resolved->reply.ref),
                       .details = tl_event_copy_value(world, &page)};
    tl_emit_event(world, &result, (tl_event_scope){.sender = resolved->reply.sender});
    resolved->reply.ref = NULL;
    return TL_OK;
}
