/* Fenced appends to JetStream, one at a time or pipelined. */
#include "nats/client.h"

#include <inttypes.h>
#include <stdio.h>

enum { WRONG_SEQUENCE_IN_FLIGHT = 10164 }; /* from servers after 2.9 */

/* These bound a pipeline, because NATS disconnects a client that runs too far ahead of it. */
enum { MAX_IN_FLIGHT = 2048, MAX_IN_FLIGHT_BYTES = 8 << 20 };

static natsStatus build_message(const tl_nats *nats, const tl_nats_append_op *append,
                                const char *reply, natsMsg **out)
{
    natsStatus status = natsMsg_Create(out, append->subject, reply, (const char *)append->data.at,
                                       (int)append->data.size);
    char after[24];
    snprintf(after, sizeof after, "%" PRIu64, append->expected_seq);
    if (status == NATS_OK && append->expected_seq != TL_UNFENCED)
        status = natsMsgHeader_Set(*out, "Nats-Expected-Last-Subject-Sequence", after);
    /* NATS drops a message with a repeated id, which is a second guard behind the fence. The id
     * starts with the cluster's id, in case another stream aggregates several clusters' events. */
    char id[64];
    snprintf(id, sizeof id, "%016" PRIx64 "-%d-%s", nats->id, (int)append->stream, after);
    if (status == NATS_OK && append->expected_seq != TL_UNFENCED && append->expected_seq != 0)
        status = natsMsgHeader_Set(*out, "Nats-Msg-Id", id);
    for (size_t i = 0; status == NATS_OK && i < TL_COUNT(append->headers); i++)
        if (append->headers[i][0])
            status = natsMsgHeader_Set(*out, append->headers[i][0], append->headers[i][1]);
    return status;
}

static void read_ack(tl_nats_append_op *append, natsMsg *ack, tl_arena *arena, tl_error *err)
{
    tl_value answer = tl_nats_parse_json(tl_nats_data(ack), arena);
    const tl_value *error = tl_get(&answer, "error"), *seq = tl_get(&answer, "seq");
    const char *cause = tl_get_text(error, "description");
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

/* A rejected append succeeds after all if the subject's last message is an earlier try of it. */
static tl_status resolve_rejection(tl_nats *nats, tl_nats_append_op *append, tl_error *err)
{
    tl_nats_message last;
    tl_status status = tl_nats_get_last(nats, append->stream, append->subject, &last, err);
    append->seq = last.seq;
    if (status != TL_ERR_STORAGE && last.seq == append->expected_seq)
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
    append->status = tl_nats_check_writable(nats, append->stream, err);
    if (append->status != TL_OK)
        return append->status;
    natsMsg *request = NULL, *ack = NULL;
    natsStatus status = build_message(nats, append, NULL, &request);
    if (status == NATS_OK)
        status = tl_nats_request(nats, request, &ack);
    /* This failure stands unless the acknowledgement says otherwise. */
    append->status = tl_nats_failure(status == NATS_OK ? NATS_NO_RESPONDERS : status, err);
    if (status == NATS_OK) {
        tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
        read_ack(append, ack, arena, err);
        tl_arena_destroy(arena);
    }
    natsMsg_Destroy(request);
    natsMsg_Destroy(ack);
    nats->failures += append->status != TL_OK;
    if (append->status == TL_ERR_REPLACED)
        append->status = resolve_rejection(nats, append, err);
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
    natsSubscription_Destroy(self->acks);
    natsInbox_Destroy(self->inbox);
    self->acks = NULL;
    self->inbox = NULL;
}

static natsStatus subscribe(tl_nats_pipeline *self)
{
    if (self->acks && self->generation == self->nats->generation)
        return NATS_OK;
    tl_nats_pipeline_close(self);
    self->generation = self->nats->generation;
    natsStatus status = natsInbox_Create(&self->inbox);
    if (status != NATS_OK)
        return status;
    tl_nats_subject all = tl_nats_subject_under(self->inbox, "*");
    return natsConnection_SubscribeSync(&self->acks, self->nats->connection, all.text);
}

/* Each append's acknowledgement goes to a subject that ends in the append's number. */
static natsStatus send_one(tl_nats_pipeline *self, const tl_nats_append_op *append)
{
    char reply[128];
    snprintf(reply, sizeof reply, "%s.%" PRIu64, self->inbox, self->sent++);
    natsMsg *message = NULL;
    natsStatus status = build_message(self->nats, append, reply, &message);
    if (status == NATS_OK)
        status = natsConnection_PublishMsg(self->nats->connection, message);
    natsMsg_Destroy(message);
    return status;
}

static natsStatus collect_acks(tl_nats_pipeline *self, tl_nats_append_op *appends, size_t count,
                               tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    natsStatus status = NATS_OK;
    for (size_t missing = count; missing > 0 && status == NATS_OK;) {
        natsMsg *ack = NULL;
        status = natsSubscription_NextMsg(&ack, self->acks, INT64_C(2) * TL_NATS_WAIT_MS);
        if (status != NATS_OK)
            break;
        uint64_t number = strtoull(strrchr(natsMsg_GetSubject(ack), '.') + 1, NULL, 10);
        uint64_t index = number - (self->sent - count);
        if (index < count) { /* otherwise it is a late answer to an earlier call */
            tl_arena_reset(arena);
            read_ack(&appends[index], ack, arena, err);
            missing--;
        }
        natsMsg_Destroy(ack);
    }
    tl_arena_destroy(arena);
    return status;
}

/* nats.c reports "no responders" without saying for which message, so a late report would be blamed
 * on the next round of appends. */
static void discard_late_acks(tl_nats_pipeline *self)
{
    int waiting = 0;
    natsSubscription_GetPending(self->acks, &waiting, NULL);
    for (; waiting > 0; waiting--) {
        natsMsg *ack = NULL;
        natsSubscription_NextMsg(&ack, self->acks, 1);
        natsMsg_Destroy(ack);
    }
}

static natsStatus send_all(tl_nats_pipeline *self, tl_nats_append_op *appends, size_t count,
                           tl_error *err)
{
    natsStatus status = subscribe(self);
    if (status == NATS_OK)
        discard_late_acks(self);
    for (size_t first = 0, end = 0; first < count && status == NATS_OK; first = end) {
        for (size_t bytes = 0; status == NATS_OK && end < count && end - first < MAX_IN_FLIGHT &&
                               bytes < MAX_IN_FLIGHT_BYTES;
             bytes += appends[end++].data.size)
            status = send_one(self, &appends[end]);
        if (status == NATS_OK)
            status = collect_acks(self, appends + first, end - first, err);
    }
    return status;
}

tl_status tl_nats_pipeline_append(tl_nats_pipeline *self, tl_nats_append_op *appends, size_t count,
                                  tl_error *err)
{
    for (size_t i = 0; i < count; i++)
        appends[i].status = TL_ERR_STORAGE;
    if (count > 0 && tl_nats_check_writable(self->nats, appends->stream, err) != TL_OK)
        return TL_ERR_STORAGE;
    tl_nats_failure(NATS_NO_RESPONDERS, err); /* the cause, if no acknowledgement gives one */
    natsStatus status = TL_NATS_CALL(self->nats, send_all(self, appends, count, err));
    tl_status outcome = status == NATS_OK ? TL_OK : tl_nats_failure(status, err);
    for (tl_nats_append_op *append = appends; append < appends + count; append++) {
        self->nats->failures += append->status != TL_OK;
        if (append->status == TL_ERR_REPLACED)
            append->status =
                outcome == TL_OK ? resolve_rejection(self->nats, append, err) : TL_ERR_STORAGE;
        if (append->status == TL_ERR_STORAGE)
            outcome = TL_ERR_STORAGE;
    }
    return outcome;
}
