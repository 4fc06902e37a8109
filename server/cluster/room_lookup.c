#include "cluster/room_lookup.h"

#include "cluster/room_ownership.h"
#include "cluster/tokens.h"
#include "common/packets.h"

typedef struct refund {
    tl_nats_task task;
    tl_room_ownership *ownership;
    tl_token_use use;
} refund;

/* All tasks for one token run in order, so a refund never overtakes the token's next use. */
static void submit_task(tl_room_ownership *ownership, const tl_token_use *use, tl_nats_task *task)
{
    tl_room_ownership_submit_task(ownership, tl_hash(&use->id, sizeof use->id), task);
}

static void run_refund(tl_nats_task *task)
{
    const refund *self = (refund *)task;
    tl_cluster *cluster = self->ownership->cluster;
    if (tl_cluster_check_lease(cluster, NULL) == TL_OK)
        tl_cluster_tokens_refund(cluster->nats, cluster->process_id, &self->use, NULL);
}

static void on_refunded(tl_nats_task *task)
{
    tl_room_ownership_task_done(((refund *)task)->ownership);
    free(task);
}

void tl_room_lookup_refund_token(tl_room_ownership *ownership, const tl_token_use *use,
                                 const tl_room_lookup *except)
{
    if (!use->single_use || ownership->stage >= TL_NODE_HANDING_OVER ||
        tl_used_tokens_check(&ownership->access->used_tokens, use->id, use->expires, tl_unix_now(),
                             NULL) != TL_OK ||
        ownership->callbacks->is_token_in_use(ownership->context, use, except))
        return;
    refund *self = TL_NEW(refund, 1);
    *self = (refund){{run_refund, .done = on_refunded}, ownership, *use};
    submit_task(ownership, use, &self->task);
}

static void finish(tl_room_lookup *self, const tl_room_lookup_result *result)
{
    bool is_admitted = self->def.on_result && result->status == TL_OK;
    if (self->def.on_result)
        self->def.on_result(self->def.context, self->room, result);
    if (self->has_used_token && !is_admitted)
        tl_room_lookup_refund_token(self->ownership, &self->def.use, self);
    free(self);
}

static void run_token_call(tl_room_lookup *self,
                           tl_status (*call)(tl_nats *, uint64_t, const tl_token_use *, tl_error *))
{
    tl_cluster *cluster = self->ownership->cluster;
    tl_room_lookup_result *result = &self->result;
    result->status = tl_cluster_check_lease(cluster, &result->why);
    if (result->status == TL_OK)
        result->status = call(cluster->nats, cluster->process_id, &self->def.use, &result->why);
}

static void check_token(tl_nats_task *task)
{
    run_token_call((tl_room_lookup *)task, tl_cluster_tokens_check);
}

static void use_token(tl_nats_task *task)
{
    tl_room_lookup *self = (tl_room_lookup *)task;
    run_token_call(self, tl_cluster_tokens_use);
    /* After a storage error the use may have been recorded, so it counts as used. */
    self->has_used_token = self->result.status != TL_ERR_UNAUTHORIZED;
}

static void record_use_locally(tl_room_lookup *self)
{
    const tl_token_use *use = &self->def.use;
    tl_room_lookup_result *result = &self->result;
    tl_error why;
    if (tl_used_tokens_add(&self->ownership->access->used_tokens, use->id, use->expires,
                           tl_unix_now(), &why) == TL_ERR_FULL)
        result->status = tl_fail(&result->why, TL_ERR_FULL, "%s", why.message);
}

/* Resolves the room even after consuming the token: this node may have lost the room meanwhile. */
static void on_token_task_done(tl_nats_task *task)
{
    tl_room_lookup *self = (tl_room_lookup *)task;
    tl_room_ownership *ownership = self->ownership;
    if (self->result.status == TL_ERR_UNAUTHORIZED)
        record_use_locally(self);
    /* The node is closing, so the token must be refunded before its client is redirected. */
    if (self->has_used_token && self->def.room && ownership->stage != TL_NODE_SERVING) {
        tl_room_lookup_refund_token(ownership, &self->def.use, self);
        self->has_used_token = false;
    }
    if (self->result.status == TL_OK && self->def.room && self->def.on_result)
        tl_room_ownership_resolve(ownership, self);
    else
        finish(self, &self->result);
    tl_room_ownership_task_done(ownership);
}

static void begin_task(tl_room_lookup *self, tl_nats_task_fn *work)
{
    self->task = (tl_nats_task){work, .done = on_token_task_done};
    submit_task(self->ownership, &self->def.use, &self->task);
}

void tl_room_lookup_on_resolved(tl_room_lookup *self, const tl_room_lookup_result *room_result)
{
    if (room_result->status == TL_OK && self->def.on_result && self->def.use.single_use &&
        !self->has_used_token)
        begin_task(self, use_token);
    else
        finish(self, room_result);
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
    if (self->def.use.single_use && ownership->stage == TL_NODE_SERVING) {
        bool can_enter = !self->def.room || tl_room_ownership_is_held(ownership, self->room);
        begin_task(self, can_enter ? use_token : check_token);
    } else if (self->def.room) {
        tl_room_ownership_resolve(ownership, self);
    } else {
        self->result.status = tl_fail(&self->result.why, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
        finish(self, &self->result);
    }
}
