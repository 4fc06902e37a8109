/* Whether the streams in NATS are still those that this node has joined. The id is on the shelf,
 * so it is lost whenever the rooms are. */
#include "nats/client.h"

#include "common/log.h"
#include "storage/record_codec.h"
#include <sodium.h>
#include <stdatomic.h>

#define REPLACED                                                                                   \
    "the cluster's streams in NATS have been replaced since this node started; restart it to "     \
    "serve the new ones"

static tl_nats_subject subject_of(const tl_nats *nats)
{
    return tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, "id");
}

/* Both are 0 if there is none. */
static tl_status fetch(tl_nats *nats, uint64_t *id, uint64_t *seq, tl_error *err)
{
    tl_nats_message message;
    tl_status status =
        tl_nats_get_last(nats, TL_STREAM_ARCHIVE, subject_of(nats).text, &message, err);
    *id = message.data.size == sizeof *id ? tl_read_little_endian(message.data.at, sizeof *id) : 0;
    *seq = message.seq;
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_nats_bind_streams(tl_nats *nats, bool with_new_id, tl_error *err)
{
    nats->id = 0;
    uint64_t id, seq;
    tl_status status = fetch(nats, &id, &seq, err);
    if (status == TL_OK && (!id || with_new_id)) {
        uint8_t bytes[sizeof id];
        randombytes_buf(bytes, sizeof bytes);
        bytes[0] |= 1;
        id = tl_read_little_endian(bytes, sizeof bytes);
        tl_nats_subject subject = subject_of(nats);
        status = tl_nats_append(nats,
                                &(tl_nats_append_op){TL_STREAM_ARCHIVE, subject.text, seq,
                                                     .data = {bytes, sizeof bytes}},
                                err);
    }
    if (status == TL_OK)
        nats->id = id;
    return status;
}

/* The shelf goes first, for losing its id stops any node that was only paused. */
tl_status tl_nats_drop_rooms(tl_nats *nats, tl_error *err)
{
    nats->id = 0;
    tl_status status = tl_nats_remove_all(nats, TL_STREAM_ARCHIVE, NULL, err);
    if (status == TL_OK)
        status = tl_nats_remove_all(nats, TL_STREAM_JOURNAL, NULL, err);
    return status == TL_OK ? tl_nats_bind_streams(nats, true, err) : status;
}

static tl_status check_known(const tl_nats *nats, tl_error *err)
{
    const char *missing = nats->missing;
    if (missing)
        return tl_fail(err, TL_ERR_STORAGE, "stream %s has vanished from NATS", missing);
    return nats->is_replaced ? tl_fail(err, TL_ERR_STORAGE, REPLACED) : TL_OK;
}

tl_status tl_nats_verify(tl_nats *nats, tl_error *err)
{
    uint64_t own = nats->id, failures = nats->failures, found, seq;
    if (!own)
        return TL_OK;
    if (fetch(nats, &found, &seq, err) != TL_OK) {
        check_known(nats, err);
        return TL_ERR_STORAGE;
    }
    bool is_replaced = found != nats->id && own == nats->id; /* unless it is joining anew */
    if (!atomic_exchange(&nats->is_replaced, is_replaced) && is_replaced)
        tl_log(TL_LOG_ERROR, REPLACED);
    if (!is_replaced)
        nats->verified = failures;
    return check_known(nats, err);
}

/* A node's lease must not wait for the shelf to elect a leader. Its renewal is fenced, so it fails
 * by itself in a bucket that is new. */
tl_status tl_nats_check_streams(tl_nats *nats, tl_nats_stream target, tl_error *err)
{
    bool is_sure = nats->verified == nats->failures || target == TL_BUCKET_NODES;
    return is_sure ? check_known(nats, err) : tl_nats_verify(nats, err);
}
