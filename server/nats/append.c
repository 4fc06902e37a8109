#include "nats/client.h"

#include <inttypes.h>
#include <stdio.h>

enum { WRONG_SEQUENCE_IN_FLIGHT = 10164 }; /* from servers after 2.9 */

/* Appends that are sent at once. NATS cuts off a client that runs too far ahead of it. */
enum { WINDOW = 2048, WINDOW_BYTES = 8 << 20 };

static natsStatus compose(const tl_nats *nats, const tl_nats_append_op *append, const char *reply,
                          natsMsg **out)
{
    natsStatus status = natsMsg_Create(out, append->subject, reply, (const char *)append->data.at,
                                       (int)append->data.size);
    char after[24];
    snprintf(after, sizeof after, "%" PRIu64, append->after);
    if (status == NATS_OK && append->after != TL_UNFENCED)
        status = natsMsgHeader_Set(*out, "Nats-Expected-Last-Subject-Sequence", after);
    /* NATS also drops a repeated id, which backs the fence up. A stream that gathers the events of
     * several clusters does the same, so the id begins with this cluster's. */
    char id[64];
    snprintf(id, sizeof id, "%016" PRIx64 "-%d-%s", nats->id, (int)append->stream, after);
    if (status == NATS_OK && append->after != TL_UNFENCED && append->after != 0)
        status = natsMsgHeader_Set(*out, "Nats-Msg-Id", id);
    for (size_t i = 0; status == NATS_OK && i < TL_COUNT(append->headers); i++)
        if (append->headers[i][0])
            status = natsMsgHeader_Set(*out, append->headers[i][0], append->headers[i][1]);
    return status;
}

static void read_receipt(tl_nats_append_op *append, natsMsg *receipt, tl_arena *arena,
                         tl_error *err)
{
    tl_value answer =
        tl_nats_message_json(&(tl_nats_message){.data = tl_nats_data(receipt)}, arena);
    const tl_value *error = tl_get(&answer, "error"), *seq = tl_get(&answer, "seq");
    const char *cause = tl_as_text(tl_get(error, "description"));
    double code = tl_as_number(tl_get(error, "err_code"), 0);
    if (code == JSStreamWrongLastSequenceErr || code == WRONG_SEQUENCE_IN_FLIGHT ||
        tl_get_flag(&answer, "duplicate")) {
        append->status = TL_ERR_REPLACED;
    } else if (error) {
        tl_fail(err, TL_ERR_STORAGE, "NATS refuses: %s", cause ? cause : "it gives no cause");
    } else if (seq && seq->kind == TL_INT) {
        append->status = TL_OK;
        append->seq = (uint64_t)seq->integer;
    }
}

/* What stands in its way may be its own earlier try. */
static tl_status look_into_refusal(tl_nats *nats, tl_nats_append_op *append, tl_error *err)
{
    tl_nats_message last;
    tl_status status = tl_nats_get_last(nats, append->stream, append->subject, &last, err);
    append->seq = last.seq;
    if (status != TL_ERR_STORAGE && last.seq == append->after)
        status = tl_fail(err, TL_ERR_STORAGE, "NATS is busy with another write to the subject");
    else if (status != TL_ERR_STORAGE &&
             (status != TL_OK || last.data.size != append->data.size ||
              memcmp(last.data.at, append->data.at, last.data.size) != 0))
        status = tl_fail(err, TL_ERR_REPLACED, "another node has written first");
    tl_nats_message_release(&last);
    return status;
}

tl_status tl_nats_append(tl_nats *nats, tl_nats_append_op *append, tl_error *err)
{
    append->status = tl_nats_check_streams(nats, append->stream, err);
    if (append->status != TL_OK)
        return append->status;
    natsMsg *request = NULL, *receipt = NULL;
    natsStatus status = compose(nats, append, NULL, &request);
    if (status == NATS_OK)
        status = tl_nats_request(nats, request, &receipt);
    append->status = tl_nats_failure(status == NATS_OK ? NATS_NO_RESPONDERS : status, err);
    if (status == NATS_OK) {
        tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
        read_receipt(append, receipt, arena, err);
        tl_arena_destroy(arena);
    }
    natsMsg_Destroy(request);
    natsMsg_Destroy(receipt);
    nats->failures += append->status != TL_OK;
    if (append->status == TL_ERR_REPLACED)
        append->status = look_into_refusal(nats, append, err);
    return append->status;
}

tl_status tl_nats_put_json(tl_nats *nats, tl_nats_stream bucket, const char *key,
                           const tl_value *value, uint64_t *revision, tl_error *err)
{
    tl_buffer json = {.allocator = tl_aborting_allocator};
    tl_json_write(&json, value);
    tl_nats_append_op append = {bucket, key, *revision, .data = tl_bytes_of(&json)};
    if (tl_nats_append(nats, &append, err) == TL_OK)
        *revision = append.seq;
    tl_buffer_release(&json);
    return append.status;
}

void tl_nats_pipeline_close(tl_nats_pipeline *self)
{
    natsSubscription_Destroy(self->receipts);
    natsInbox_Destroy(self->inbox);
    self->receipts = NULL;
    self->inbox = NULL;
}

static natsStatus subscribe(tl_nats_pipeline *self)
{
    if (self->receipts && self->generation == self->nats->generation)
        return NATS_OK;
    tl_nats_pipeline_close(self);
    self->generation = self->nats->generation;
    natsStatus status = natsInbox_Create(&self->inbox);
    if (status != NATS_OK)
        return status;
    tl_nats_subject all;
    snprintf(all.text, sizeof all.text, "%s.*", self->inbox);
    return natsConnection_SubscribeSync(&self->receipts, self->nats->connection, all.text);
}

/* Each one's receipt comes to a subject that ends in its number. */
static natsStatus send_one(tl_nats_pipeline *self, const tl_nats_append_op *append)
{
    char reply[128];
    snprintf(reply, sizeof reply, "%s.%" PRIu64, self->inbox, self->sent++);
    natsMsg *message = NULL;
    natsStatus status = compose(self->nats, append, reply, &message);
    if (status == NATS_OK)
        status = natsConnection_PublishMsg(self->nats->connection, message);
    natsMsg_Destroy(message);
    return status;
}

static natsStatus collect(tl_nats_pipeline *self, tl_nats_append_op *appends, size_t count,
                          tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    natsStatus status = NATS_OK;
    for (size_t missing = count; missing > 0 && status == NATS_OK;) {
        natsMsg *receipt = NULL;
        status = natsSubscription_NextMsg(&receipt, self->receipts, INT64_C(2) * TL_NATS_WAIT_MS);
        if (status != NATS_OK)
            break;
        uint64_t number = strtoull(strrchr(natsMsg_GetSubject(receipt), '.') + 1, NULL, 10);
        uint64_t index = number - (self->sent - count);
        if (index < count) { /* and not late, for an earlier call */
            tl_arena_reset(arena);
            read_receipt(&appends[index], receipt, arena, err);
            missing--;
        }
        natsMsg_Destroy(receipt);
    }
    tl_arena_destroy(arena);
    return status;
}

/* nats.c hands over "no responders" as a failure, without saying which message it is about. */
static void discard_late_receipts(tl_nats_pipeline *self)
{
    int waiting = 0;
    natsSubscription_GetPending(self->receipts, &waiting, NULL);
    for (; waiting > 0; waiting--) {
        natsMsg *receipt = NULL;
        natsSubscription_NextMsg(&receipt, self->receipts, 1);
        natsMsg_Destroy(receipt);
    }
}

static natsStatus exchange(tl_nats_pipeline *self, tl_nats_append_op *appends, size_t count,
                           tl_error *err)
{
    natsStatus status = subscribe(self);
    if (status == NATS_OK)
        discard_late_receipts(self);
    for (size_t first = 0, end = 0; first < count && status == NATS_OK; first = end) {
        for (size_t bytes = 0;
             status == NATS_OK && end < count && end - first < WINDOW && bytes < WINDOW_BYTES;
             bytes += appends[end++].data.size)
            status = send_one(self, &appends[end]);
        if (status == NATS_OK)
            status = collect(self, appends + first, end - first, err);
    }
    return status;
}

tl_status tl_nats_pipeline_append(tl_nats_pipeline *self, tl_nats_append_op *appends, size_t count,
                                  tl_error *err)
{
    for (size_t i = 0; i < count; i++)
        appends[i].status = TL_ERR_STORAGE;
    if (count > 0 && tl_nats_check_streams(self->nats, appends->stream, err) != TL_OK)
        return TL_ERR_STORAGE;
    tl_nats_failure(NATS_NO_RESPONDERS, err);
    natsStatus status;
    TL_NATS_CALL(self->nats, status, exchange(self, appends, count, err));
    tl_status outcome = status == NATS_OK ? TL_OK : tl_nats_failure(status, err);
    for (tl_nats_append_op *append = appends; append < appends + count; append++) {
        self->nats->failures += append->status != TL_OK;
        if (append->status == TL_ERR_REPLACED)
            append->status =
                outcome == TL_OK ? look_into_refusal(self->nats, append, err) : TL_ERR_STORAGE;
        if (append->status == TL_ERR_STORAGE)
            outcome = TL_ERR_STORAGE;
    }
    return outcome;
}
