#include "cluster/room_lookup.h"

#include "cluster/room_ownership.h"
#include "cluster/tokens.h"
#include "common/packets.h"
#include "frontend/pending_join.h"

typedef struct refund {
    tl_task task;
    tl_tenures *tenures;
    tl_ticket ticket;
} refund;

/* One desk has all tasks of a token, so a refund never overtakes the next use. */
static void assign(tl_tenures *tenures, const tl_ticket *ticket, tl_task *task)
{
    tl_tenures_assign(tenures, tl_desk_for(&ticket->id, sizeof ticket->id), task);
}

static void give_back(tl_task *task)
{
    const refund *self = (refund *)task;
    tl_cluster *cluster = self->tenures->cluster;
    if (tl_cluster_check_reach(cluster, NULL) == TL_OK)
        tl_tokens_refund(cluster->nats, cluster->process, &self->ticket, NULL);
}

static void end_refund(tl_task *task)
{
    tl_tenures_count_done(((refund *)task)->tenures);
    free(task);
}

void tl_ticket_refund(tl_tenures *tenures, const tl_ticket *ticket, const tl_petition *whose)
{
    tl_gate *gate = tenures->gate;
    if (!ticket->single_use || tenures->stage >= TL_HANDING_OVER ||
        tl_spent_check(&gate->access->spent, ticket->id, ticket->expires, tl_unix_now(), NULL) !=
            TL_OK ||
        tl_parking_has_ticket(gate, ticket, whose))
        return;
    refund *self = TL_NEW(refund, 1);
    *self = (refund){{give_back, .done = end_refund}, tenures, *ticket};
    assign(tenures, ticket, &self->task);
}

static void conclude(tl_petition *self, const tl_ruling *ruling)
{
    bool is_granted = self->def.answer && ruling->status == TL_OK;
    if (self->def.answer)
        self->def.answer(self->def.context, self->room, ruling);
    if (self->has_paid && !is_granted)
        tl_ticket_refund(self->tenures, &self->def.ticket, self);
    free(self);
}

static void ask(tl_petition *self,
                tl_status (*question)(tl_nats *, uint64_t, const tl_ticket *, tl_error *))
{
    tl_cluster *cluster = self->tenures->cluster;
    tl_ruling *ruling = &self->ruling;
    ruling->status = tl_cluster_check_reach(cluster, &ruling->why);
    if (ruling->status == TL_OK)
        ruling->status = question(cluster->nats, cluster->process, &self->def.ticket, &ruling->why);
}

static void check(tl_task *task)
{
    ask((tl_petition *)task, tl_tokens_check);
}

static void pay(tl_task *task)
{
    tl_petition *self = (tl_petition *)task;
    ask(self, tl_tokens_spend);
    self->has_paid = self->ruling.status != TL_ERR_UNAUTHORIZED; /* or it may have */
}

static void remember_use(tl_petition *self)
{
    const tl_ticket *ticket = &self->def.ticket;
    tl_ruling *ruling = &self->ruling;
    tl_error why;
    if (tl_spent_add(&self->tenures->gate->access->spent, ticket->id, ticket->expires,
                     tl_unix_now(), &why) == TL_ERR_FULL)
        ruling->status = tl_fail(&ruling->why, TL_ERR_FULL, "%s", why.message);
}

/* Even after paying it asks for the room again, which may have been lost meanwhile. */
static void on_asked(tl_task *task)
{
    tl_petition *self = (tl_petition *)task;
    tl_tenures *tenures = self->tenures;
    if (self->ruling.status == TL_ERR_UNAUTHORIZED)
        remember_use(self);
    if (self->has_paid && self->def.room && tenures->stage != TL_SERVING) {
        tl_ticket_refund(tenures, &self->def.ticket, self); /* before it is sent elsewhere */
        self->has_paid = false;
    }
    if (self->ruling.status == TL_OK && self->def.room && self->def.answer)
        tl_tenures_seek(tenures, self);
    else
        conclude(self, &self->ruling);
    tl_tenures_count_done(tenures);
}

static void begin_task(tl_petition *self, tl_task_step *work)
{
    self->task = (tl_task){work, .done = on_asked};
    assign(self->tenures, &self->def.ticket, &self->task);
}

void tl_petition_hear(tl_petition *self, const tl_ruling *of_room)
{
    if (of_room->status == TL_OK && self->def.answer && self->def.ticket.single_use &&
        !self->has_paid)
        begin_task(self, pay);
    else
        conclude(self, of_room);
}

tl_petition *tl_petition_create(tl_tenures *tenures, const tl_petition_def *def)
{
    const char *room = def->room ? def->room : "";
    tl_petition *self = tl_must_alloc(calloc(1, sizeof *self + strlen(room) + 1));
    memcpy(self->room, room, strlen(room) + 1);
    self->tenures = tenures;
    self->def = *def;
    self->def.room = def->room ? self->room : NULL;
    self->began = tl_now();
    return self;
}

void tl_petition_submit(tl_petition *self)
{
    tl_tenures *tenures = self->tenures;
    if (self->def.ticket.single_use && tenures->stage == TL_SERVING) {
        begin_task(self, !self->def.room || tl_tenures_hold(tenures, self->room) ? pay : check);
    } else if (self->def.room) {
        tl_tenures_seek(tenures, self);
    } else {
        self->ruling.status = tl_fail(&self->ruling.why, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
        conclude(self, &self->ruling);
    }
}
