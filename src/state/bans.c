/* Saves and loads the bans and the recent kicks. */
#include "state/state.h"

static const tl_column columns[] = {{TL_COLUMN("account", NAME, tl_ban, account), .required = true},
                                    {TL_COLUMN("entity", NAME, tl_ban, entity), .required = true},
                                    {TL_COLUMN("reason", TEXT, tl_ban, reason)},
                                    {TL_COLUMN("until", NUMBER, tl_ban, until)},
                                    {TL_COLUMN("seq", COUNTER, tl_ban, seq)},
                                    {0}};

void tl_save_ban_list(tl_state_codec *codec, const tl_ban_list *list, tl_value *section)
{
    TL_EACH_LINKED (tl_ban, ban, list->in_order, in_order)
        if (!tl_ban_has_expired(codec->world, ban))
            tl_section_add_row(codec, section, columns, ban);
}

static bool load_into(tl_state_codec *codec, tl_ban_list *list, const tl_value *map)
{
    tl_world *world = codec->world;
    tl_ban row = {0};
    if (!tl_row_read(codec, columns, map, &row))
        return false;
    if (tl_ban_find(world, list, row.account))
        return tl_codec_fail(codec, "%s is given twice", tl_quote(row.account).text);
    if (row.until > world->unix_time + 2 * TL_MAX_SECONDS)
        return tl_codec_fail(codec, "`until` is too far ahead");
    tl_ban_add(world, list, &row);
    return true;
}

bool tl_load_ban(tl_state_codec *codec, const tl_value *row)
{
    return load_into(codec, &codec->world->bans, row);
}

bool tl_load_recent_kick(tl_state_codec *codec, const tl_value *row)
{
    return load_into(codec, &codec->world->recent_kicks, row);
}
