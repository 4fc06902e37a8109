/* Checks that the streams in NATS are still the ones that this node is bound to. Their id is stored
 * in the archive, so it disappears whenever the rooms do. */
#include "nats/client.h"

#include "common/log.h"
#include <endian.h>
#include <sodium.h>
#include <stdatomic.h>

#define REPLACED_MESSAGE                                                                           \
    "the cluster's streams in NATS have been replaced since this node started; restart it to "     \
    "serve the new ones"

static tl_nats_subject id_subject(const tl_nats *nats)
{
    return tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, "id");
}

/* Sets `*id` and `*seq` to 0 if no id is stored. */
static tl_status fetch_id(tl_nats *nats, uint64_t *id, uint64_t *seq, tl_error *err)
{
    tl_nats_message message;
    tl_status status =
        tl_nats_get_last(nats, TL_STREAM_ARCHIVE, id_subject(nats).text, &message, err);
    *id = 0;
    if (message.data.size == sizeof *id)
        memcpy(id, message.data.at, sizeof *id);
    *id = le64toh(*id);
    *seq = message.seq;
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_nats_bind_streams(tl_nats *nats, bool with_new_id, tl_error *err)
{
    nats->id = 0;
    uint64_t id, seq;
    tl_status status = fetch_id(nats, &id, &seq, err);
    if (status == TL_OK && (!id || with_new_id)) {
        randombytes_buf(&id, sizeof id);
        id |= 1;
        uint64_t stored = htole64(id);
        tl_nats_subject subject = id_subject(nats);
        tl_nats_append_op append = {TL_STREAM_ARCHIVE, subject.text, seq,
                                    .data = {(const uint8_t *)&stored, sizeof stored}};
        status = tl_nats_append(nats, &append, err);
    }
    if (status == TL_OK)
        nats->id = id;
    return status;
}

/* Empty the archive first: that removes the id, which stops a paused node from writing again. */
tl_status tl_nats_drop_rooms(tl_nats *nats, tl_error *err)
{
    nats->id = 0;
    tl_status status = tl_nats_remove_all(nats, TL_STREAM_ARCHIVE, NULL, err);
    if (status == TL_OK)
        status = tl_nats_remove_all(nats, TL_STREAM_JOURNAL, NULL, err);
    return status == TL_OK ? tl_nats_bind_streams(nats, true, err) : status;
}

static tl_status check_cached_status(const tl_nats *nats, tl_error *err)
{
    const char *missing = nats->missing;
    if (missing)
        return tl_fail(err, TL_ERR_STORAGE, "stream %s has vanished from NATS", missing);
    return nats->is_replaced ? tl_fail(err, TL_ERR_STORAGE, REPLACED_MESSAGE) : TL_OK;
}

tl_status tl_nats_verify_id(tl_nats *nats, tl_error *err)
{
    uint64_t bound_id = nats->id, failures = nats->failures, found, seq;
    if (!bound_id)
        return TL_OK;
    if (fetch_id(nats, &found, &seq, err) != TL_OK) {
        check_cached_status(nats, err);
        return TL_ERR_STORAGE;
    }
    bool is_replaced = found != nats->id && bound_id == nats->id; /* ignore a concurrent rebind */
    if (!atomic_exchange(&nats->is_replaced, is_replaced) && is_replaced)
        tl_log(TL_LOG_ERROR, REPLACED_MESSAGE);
    if (!is_replaced)
        nats->verified = failures;
    return check_cached_status(nats, err);
}

/* Renewing a node's lease must not wait for the archive to elect a leader. The renewal is fenced,
 * so it fails anyway in a recreated bucket. */
tl_status tl_nats_check_writable(tl_nats *nats, tl_nats_stream target, tl_error *err)
{
    bool is_verified = nats->verified == nats->failures || target == TL_BUCKET_NODES;
    return is_verified ? check_cached_status(nats, err) : tl_nats_verify_id(nats, err);
}
