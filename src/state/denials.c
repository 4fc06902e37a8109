/* Saves and loads the windows in which objects' denials are counted. */
#include "state/state.h"

static const tl_column columns[] = {
    {TL_COLUMN("object", NAME, tl_denial_window, object), .required = true},
    {TL_COLUMN("since", COUNTER, tl_denial_window, first_tick)},
    {TL_COLUMN("numbered", COUNTER, tl_denial_window, numbered)},
    {TL_COLUMN("omitted", COUNTER, tl_denial_window, omitted)},
    {0}};

void tl_save_denial_windows(tl_state_codec *codec, tl_value *section)
{
    TL_EACH_LINKED (tl_denial_window, window, codec->world->rules.denials.in_order, in_order)
        tl_section_add_row(codec, section, columns, window);
}

bool tl_load_denial_window(tl_state_codec *codec, const tl_value *row)
{
    tl_denial_window window = {0};
    if (!tl_row_read(codec, columns, row, &window))
        return false;
    if (window.first_tick > codec->world->tick || tl_denial_window_of(codec->world, window.object))
        return tl_codec_fail(codec, "it begins in the future, or its object has another");
    tl_denial_window_add(codec->world, window);
    return true;
}
