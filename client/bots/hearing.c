/* What a bot makes of the events that it hears. */
#include "bots/bot.h"

#include "bots/memory.h"
#include "bots/report.h"
#include <inttypes.h>
#include <stdio.h>

#define LONGEST_HOLD 5.0 /* seconds */

static bool is_bot(const bot *self, const char *name)
{
    return name && strcmp(name, self->name) == 0;
}

static bool answers_last_move(const bot *self, const tl_event *event)
{
    return self->state == BOT_WAITING && tl_as_number(event->ref, 0) == self->ref;
}

/* The room must go on from all that it had announced. */
static void close_gap(bot *self, const tl_event *welcome, bool renumbered, double now)
{
    tally *counts = self->all->counts;
    if (renumbered || welcome->seq < self->gap.seq) {
        counts->unexpected++;
        tally_complain(counts, self->name,
                       "the room has lost state: after event %" PRIu64 " it goes on from %" PRIu64
                       "%s",
                       self->gap.seq, welcome->seq, renumbered ? " of another incarnation" : "");
    }
    durations_add(&counts->gaps, now - self->gap.since);
    self->gap.is_open = false;
}

static void hear_welcome(bot *self, const tl_event *welcome, double now)
{
    const char *text = tl_as_text(tl_get(welcome->details, "incarnation"));
    uint64_t incarnation = text ? tl_hash(text, strlen(text)) : 0;
    if (self->gap.is_open)
        close_gap(self, welcome, incarnation != self->incarnation, now);
    self->incarnation = incarnation;
    self->joined_at = now;
    bot_drop_pass(self);
    snprintf(self->name, sizeof self->name, "%s", welcome->entity ? welcome->entity : "");
    self->position.epoch = welcome->epoch;
    self->witness.seq = welcome->seq;
    self->all->counts->joins++;
    bot_land(self, now);
}

/* In a cluster, a node may end and a room may pause. */
static bool rides_out(bot *self, const tl_event *error, double now)
{
    if (self->state == BOT_JOINING || error->code == TL_ERR_SHUTDOWN)
        return bot_return(self, error->code, now);
    if (error->code != TL_ERR_STORAGE || !troupe_is_in_cluster(self->all))
        return false;
    self->must_ask_again |= answers_last_move(self, error);
    return true;
}

static void hear_error(bot *self, const tl_event *event, double now)
{
    if (rides_out(self, event, now))
        return;
    /* Honest races: a press on what has just gone, and moves made before a teleport. */
    bool fatal = self->state == BOT_JOINING || answers_last_move(self, event) ||
                 event->code == TL_ERR_SHUTDOWN || event->code == TL_ERR_SLOW ||
                 event->code == TL_ERR_DELETED;
    if (!fatal && (event->code == TL_ERR_UNKNOWN_ENTITY || event->code == TL_ERR_STALE_EPOCH))
        return;
    tl_error why;
    tl_fail(&why, event->code, "the server said %s: %s", tl_status_name(event->code),
            tl_quote(event->message ? event->message : "").text);
    self->all->counts->errors++;
    if (fatal)
        bot_fail(self, why.message);
    else
        tally_complain(self->all->counts, self->name, "%s", why.message);
}

static void time_crossing(bot *self, double distance, double now)
{
    if (distance < 0 || self->steps == 0)
        return;
    double step = clamp(floor(distance / bot_stride(self)), 0, self->steps - 1);
    durations_add(&self->all->counts->latencies, now - self->sent_at[(uint32_t)step]);
}

static void follow_focus(bot *self, const tl_event *event)
{
    size_t before = tl_view_focus_count(&self->view);
    if (!tl_view_apply(&self->view, self->name, event))
        checked(NULL);
    if (event->target && tl_view_focus_count(&self->view) == before) {
        self->all->counts->unexpected++;
        tally_complain(self->all->counts, self->name, "unexpected %s %s: it changes nothing",
                       tl_event_kind_name(event->kind), tl_quote(event->target).text);
    }
    self->wants_to_press |= event->kind == TL_EVENT_FOCUS;
}

static void hear_own(bot *self, const tl_event *event, double now)
{
    tally *counts = self->all->counts;
    if (self->all->asked->events)
        report_event(self->name, event, now);
    switch (event->kind) {
    case TL_EVENT_FOCUS:
    case TL_EVENT_UNFOCUS:
        follow_focus(self, event);
        break;
    case TL_EVENT_HOLD:
        self->holding = true;
        self->hold_until = now + LONGEST_HOLD;
        break;
    case TL_EVENT_INTERACT:
    case TL_EVENT_DENIED:
        counts->interacts += event->kind == TL_EVENT_INTERACT;
        counts->denied += event->kind == TL_EVENT_DENIED;
        self->holding = false;
        break;
    case TL_EVENT_TELEPORTED:
        self->position = (tl_position){.pos = event->pos, .epoch = event->epoch};
        route_forget_goal(&self->way, event->pos);
        bot_land(self, now);
        break;
    case TL_EVENT_DESPAWNED:
        judge_end_stay(&self->judge);
        bot_await_fate(self, now);
        break;
    default:
        break;
    }
}

static void hear_in_play(bot *self, const tl_event *event, double now)
{
    if (event->seq && event->kind != TL_EVENT_SNAPSHOT) {
        self->all->counts->events++;
        witness_hear(&self->witness, &self->judge, event);
    }
    time_crossing(self, judge_hear(&self->judge, event), now);
    if (is_bot(self, event->object ? event->object : event->entity)) {
        hear_own(self, event, now);
    } else if (event->kind == TL_EVENT_OK && answers_last_move(self, event)) {
        judge_end_leg(&self->judge, self->walked);
        self->state = BOT_STANDING;
    }
}

void bot_hear(bot *self, const tl_event *event, double now)
{
    if (self->state == BOT_LEAVING || !self->peer)
        return;
    self->heard_at = now;
    if (event->kind == TL_EVENT_REDIRECT)
        bot_follow(self, event, now);
    else if (event->kind == TL_EVENT_ERROR)
        hear_error(self, event, now);
    else if (self->state == BOT_DESPAWNED && event->kind == TL_EVENT_PONG)
        bot_leave(self, now);
    else if (self->state != BOT_JOINING)
        hear_in_play(self, event, now);
    else if (event->kind == TL_EVENT_WELCOME)
        hear_welcome(self, event, now);
}
