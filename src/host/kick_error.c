/* Words a kick or a ban for the client that it concerns. */
#include "host/kick_api.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct duration_text {
    char text[32];
} duration_text;

/* Gives the two largest units, such as "2 h 5 min". It rounds up, so that a player who waits this
 * long is let in. */
static duration_text format_duration(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    size_t large = 0;
    while (large + 2 < TL_COUNT(units) && seconds < units[large].seconds)
        large++;
    seconds = ceil(seconds / units[large + 1].seconds) * units[large + 1].seconds;

    duration_text out = {""};
    size_t used = 0;
    for (size_t i = 0; i < TL_COUNT(units); i++) {
        double count = floor(seconds / units[i].seconds);
        seconds -= count * units[i].seconds;
        if (count > 0)
            used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%.0f %s",
                                     used > 0 ? " " : "", count, units[i].name);
    }
    return out;
}

/* Clients print the message, so a reason must not be able to break a line or steer a terminal. */
static void blank_control_characters(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] < 0xa0) /* U+0080 to U+009F */
            at[0] = at[1] = ' ';
        else if (*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
}

tl_status tl_kick_describe(const tl_kick *kick, tl_error *err)
{
    const char *what = kick->code == TL_ERR_BANNED ? "banned for another "
                       : kick->ban > 0             ? "kicked, and banned for "
                                                   : "kicked";
    tl_fail(err, kick->code, "%s%s%s%s", what, format_duration(kick->ban).text,
            kick->reason ? ": " : "", kick->reason ? kick->reason : "");
    if (err)
        blank_control_characters(err->message);
    return kick->code;
}

tl_event tl_kick_error(const tl_kick *kick, tl_arena *arena)
{
    tl_error why;
    tl_kick_describe(kick, &why);
    tl_value *details = tl_arena_alloc(arena, sizeof *details);
    if (details) {
        *details = tl_map();
        if (kick->reason)
            tl_map_add(arena, details, "reason", tl_text(kick->reason));
        if (kick->ban > 0)
            tl_map_add(arena, details, "ban", tl_float(kick->ban));
    }
    return (tl_event){.kind = TL_EVENT_ERROR,
                      .code = kick->code,
                      .message = tl_arena_strdup(arena, why.message),
                      .details = details};
}
