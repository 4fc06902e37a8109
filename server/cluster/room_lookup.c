#include "cluster/room_lookup.h"

#include "cluster/room_ownership.h"
#include "cluster/tokens.h"
#include "common/packets.h"

typedef struct refund {
    tl_nats_task task;
    tl_room_ownership *ownership;
    tl_token_use token_use;
} refund;

/* One desk has all tasks of a token, so a refund never overtakes the next use. */
static void assign(tl_room_ownership *ownership, const tl_token_use *token_use, tl_nats_task *task)
{
    tl_room_ownership_submit_task(
        ownership, tl_nats_worker_for_key(&token_use->id, sizeof token_use->id), task);
}

static void give_back(tl_nats_task *task)
{
    const refund *self = (refund *)task;
    tl_cluster *cluster = self->ownership->cluster;
    if (tl_cluster_check_lease(cluster, NULL) == TL_OK)
        tl_cluster_tokens_refund(cluster->nats, cluster->process, &self->token_use, NULL);
}

static void end_refund(tl_nats_task *task)
{
    tl_room_ownership_task_done(((refund *)task)->ownership);
    free(task);
}

void tl_room_lookup_refund_token(tl_room_ownership *ownership, const tl_token_use *token_use,
                                 const tl_room_lookup *whose)
{
    if (!token_use->single_use || ownership->stage >= TL_NODE_HANDING_OVER ||
        tl_used_tokens_check(&ownership->access->used_tokens, token_use->id, token_use->expires,
                             tl_unix_now(), NULL) != TL_OK ||
        ownership->callbacks->is_token_in_use(ownership->context, token_use, whose))
        return;
    refund *self = TL_NEW(refund, 1);
    *self = (refund){{give_back, .done = end_refund}, ownership, *token_use};
    assign(ownership, token_use, &self->task);
}

static void conclude(tl_room_lookup *self, const tl_room_lookup_result *result)
{
    bool is_granted = self->def.answer && result->status == TL_OK;
    if (self->def.answer)
        self->def.answer(self->def.context, self->room, result);
    if (self->has_paid && !is_granted)
        tl_room_lookup_refund_token(self->ownership, &self->def.token_use, self);
    free(self);
}

static void ask(tl_room_lookup *self,
                tl_status (*question)(tl_nats *, uint64_t, const tl_token_use *, tl_error *))
{
    tl_cluster *cluster = self->ownership->cluster;
    tl_room_lookup_result *result = &self->result;
    result->status = tl_cluster_check_lease(cluster, &result->why);
    if (result->status == TL_OK)
        result->status =
            question(cluster->nats, cluster->process, &self->def.token_use, &result->why);
}

static void check(tl_nats_task *task)
{
    ask((tl_room_lookup *)task, tl_cluster_tokens_check);
}

static void pay(tl_nats_task *task)
{
    tl_room_lookup *self = (tl_room_lookup *)task;
    ask(self, tl_cluster_tokens_use);
    self->has_paid = self->result.status != TL_ERR_UNAUTHORIZED; /* or it may have */
}

static void remember_use(tl_room_lookup *self)
{
    const tl_token_use *token_use = &self->def.token_use;
    tl_room_lookup_result *result = &self->result;
    tl_error why;
    if (tl_used_tokens_add(&self->ownership->access->used_tokens, token_use->id, token_use->expires,
                           tl_unix_now(), &why) == TL_ERR_FULL)
        result->status = tl_fail(&result->why, TL_ERR_FULL, "%s", why.message);
}

/* Even after paying it asks for the room again, which may have been lost meanwhile. */
static void on_asked(tl_nats_task *task)
{
    tl_room_lookup *self = (tl_room_lookup *)task;
    tl_room_ownership *ownership = self->ownership;
    if (self->result.status == TL_ERR_UNAUTHORIZED)
        remember_use(self);
    if (self->has_paid && self->def.room && ownership->stage != TL_NODE_SERVING) {
        tl_room_lookup_refund_token(ownership, &self->def.token_use,
                                    self); /* before it is sent elsewhere */
        self->has_paid = false;
    }
    if (self->result.status == TL_OK && self->def.room && self->def.answer)
        tl_room_ownership_resolve(ownership, self);
    else
        conclude(self, &self->result);
    tl_room_ownership_task_done(ownership);
}

static void begin_task(tl_room_lookup *self, tl_nats_task_step *work)
{
    self->task = (tl_nats_task){work, .done = on_asked};
    assign(self->ownership, &self->def.token_use, &self->task);
}

void tl_room_lookup_on_resolved(tl_room_lookup *self, const tl_room_lookup_result *of_room)
{
    if (of_room->status == TL_OK && self->def.answer && self->def.token_use.single_use &&
        !self->has_paid)
        begin_task(self, pay);
    else
        conclude(self, of_room);
}

tl_room_lookup *tl_room_lookup_create(tl_room_ownership *ownership, const tl_room_lookup_def *def)
{
    const char *room = def->room ? def->room : "";
    tl_room_lookup *self = tl_must_alloc(calloc(1, sizeof *self + strlen(room) + 1));
    memcpy(self->room, room, strlen(room) + 1);
    self->ownership = ownership;
    self->def = *def;
    self->def.room = def->room ? self->room : NULL;
    self->began = tl_now();
    return self;
}

void tl_room_lookup_submit(tl_room_lookup *self)
{
    tl_room_ownership *ownership = self->ownership;
    if (self->def.token_use.single_use && ownership->stage == TL_NODE_SERVING) {
        begin_task(self, !self->def.room || tl_room_ownership_is_held(ownership, self->room)
                             ? pay
                             : check);
    } else if (self->def.room) {
        tl_room_ownership_resolve(ownership, self);
    } else {
        self->result.status = tl_fail(&self->result.why, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
        conclude(self, &self->result);
    }
}
