/* Keeps the view at the tick that the game is drawing. */
#include "sdk/internal.h"

#include "sdk/view_poses.h"

#define PING_REF "$clock"
#define PING_INTERVAL_SECONDS 1.0
#define MAX_DELAY_SECONDS 10.0

static double seconds_now(void)
{
    return (double)tl_monotonic_ns() * 1e-9;
}

static void draw_at(tl_client *client, double clock_tick)
{
    double delay_ticks = client->delay_seconds * client->clock.tick_rate;
    tl_view_advance(&client->known.view, fmax(clock_tick - delay_ticks, 0));
}

void tl_client_start_clock(tl_client *client, const tl_event *welcome)
{
    double tick_rate = tl_as_number(tl_get(welcome->details, "tick_rate"), 0), now = seconds_now();
    tl_draw_clock_start(&client->clock, tick_rate, (double)welcome->tick, now);
    client->known.view.tick_rate = 0;
    draw_at(client, tl_draw_clock_advance(&client->clock, now));
}

bool tl_client_sample_clock(tl_client *client, const tl_event *event)
{
    if ((double)event->tick > client->clock.sampled_tick)
        tl_draw_clock_sample(&client->clock, (double)event->tick, seconds_now());
    const char *ref = tl_as_text(event->ref);
    return ref && strcmp(ref, PING_REF) == 0;
}

/* A ping that cannot be sent is made up for by the next. */
static void ping_if_due(tl_client *client, double now)
{
    if (client->state != TL_CLIENT_JOINED || client->known.view.motion_count == 0 ||
        !tl_draw_clock_needs_sample(&client->clock, now) ||
        now - client->pinged_at < PING_INTERVAL_SECONDS)
        return;
    client->pinged_at = now;
    tl_value ping =
        TL_MAP_OF(client->encoder.arena, {"op", tl_text("ping")}, {"ref", tl_text(PING_REF)});
    if (tl_link_send(&client->connection.link, TL_COMMAND_CHANNEL,
                     tl_packet_encode_and_reset(&client->encoder, &ping)))
        tl_link_flush(&client->connection.link);
}

void tl_client_advance(tl_client *client)
{
    tl_draw_clock *clock = &client->clock;
    double now = seconds_now(), motion_rate = client->known.view.tick_rate;
    /* After a reload has changed the rate, only the motions tell of it. */
    if (motion_rate != 0 && motion_rate != clock->tick_rate)
        tl_draw_clock_start(clock, motion_rate, fmax(clock->tick, clock->sampled_tick), now);
    draw_at(client, tl_draw_clock_advance(clock, now));
    ping_if_due(client, now);
}

double tl_client_tick(const tl_client *client)
{
    return client->known.view.tick;
}

double tl_client_tick_rate(const tl_client *client)
{
    return client->clock.tick_rate;
}

tl_status tl_client_set_delay(tl_client *client, double seconds, tl_error *err)
{
    if (!(seconds >= 0 && seconds <= MAX_DELAY_SECONDS))
        return tl_fail(err, TL_ERR_BAD_VALUE, "the delay is %g, must be 0 to %g seconds", seconds,
                       MAX_DELAY_SECONDS);
    client->delay_seconds = seconds;
    return TL_OK;
}

bool tl_client_pose_at(const tl_client *client, const char *name, double tick, tl_client_pose *out)
{
    const tl_view_record *record = tl_view_find_shown(&client->known.view, name);
    return record && isfinite(tick) && tl_view_pose_at(&client->known.view, record, tick, out);
}
