#include "cluster/tokens.h"

#include "cluster/node.h"
#include "common/log.h"
#include <sodium.h>
#include <stdio.h>

/* Seconds, by NATS's clock. A token is refused from CLOCK_ALLOWANCE after its expiry, whatever a
 * node's own clock says. The record of its use is removed later, KEEP_AFTER_EXPIRY after expiry. */
enum { CLOCK_ALLOWANCE = 240, KEEP_AFTER_EXPIRY = 300, LONG_LIFETIME = 600 };

static double seconds_now(const tl_nats *nats)
{
    return (double)tl_nats_time(nats) / 1000;
}

static tl_status check_expiry(const tl_nats *nats, const tl_token_use *use, tl_error *err)
{
    if (seconds_now(nats) <= use->expires + CLOCK_ALLOWANCE)
        return TL_OK;
    tl_log(TL_LOG_WARNING, "refused a token that has expired by the clock of NATS, but not by this "
                           "node's; one of the two is wrong");
    return tl_fail(err, TL_ERR_UNAUTHORIZED, "the token has expired");
}

static tl_nats_subject key_of(const tl_nats *nats, const tl_token_use *use)
{
    char hex[2 * sizeof use->id + 1];
    sodium_bin2hex(hex, sizeof hex, use->id.bytes, sizeof use->id);
    return tl_nats_stream_subject(nats, TL_BUCKET_TOKENS, "%s", hex);
}

typedef struct stored_use {
    uint64_t revision; /* 0 if the token has not been used */
    uint64_t process_id;
    double expires;
} stored_use;

static tl_status fetch_use(tl_nats *nats, const tl_token_use *use, stored_use *out, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map;
    tl_status status = tl_nats_get_json(nats, TL_BUCKET_TOKENS, key_of(nats, use).text, arena, &map,
                                        &out->revision, err);
    out->process_id = tl_get_hex(&map, "by");
    out->expires = tl_as_number(tl_get(&map, "exp"), 0);
    tl_arena_destroy(arena);
    return status;
}

/* As on a single server, a later token may reuse an id once the first token has expired. */
static tl_status check(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                       stored_use *found, tl_error *err)
{
    tl_status status = fetch_use(nats, use, found, err);
    bool has_expired = found->expires < use->expires && found->expires <= seconds_now(nats);
    if (status == TL_OK && found->revision && found->process_id != process_id && !has_expired)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_USED_TOKEN_MESSAGE);
    return status;
}

tl_status tl_cluster_tokens_check(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                                  tl_error *err)
{
    tl_status status = check_expiry(nats, use, err);
    return status == TL_OK ? check(nats, process_id, use, &(stored_use){0}, err) : status;
}

tl_status tl_cluster_tokens_use(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                                tl_error *err)
{
    if (check_expiry(nats, use, err) != TL_OK)
        return TL_ERR_UNAUTHORIZED;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map =
        TL_MAP_OF(arena, {"by", tl_hex(arena, process_id)}, {"exp", tl_float(use->expires)});
    tl_nats_subject key = key_of(nats, use);
    stored_use found = {0};
    tl_status status =
        tl_nats_put_json(nats, TL_BUCKET_TOKENS, key.text, &map, &found.revision, err);
    if (status == TL_ERR_REPLACED && (status = check(nats, process_id, use, &found, err)) == TL_OK)
        status = tl_nats_put_json(nats, TL_BUCKET_TOKENS, key.text, &map, &found.revision, err);
    tl_arena_destroy(arena);
    return status == TL_ERR_REPLACED ? tl_fail(err, TL_ERR_UNAUTHORIZED, TL_USED_TOKEN_MESSAGE)
                                     : status;
}

tl_status tl_cluster_tokens_refund(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                                   tl_error *err)
{
    stored_use found;
    tl_status status = fetch_use(nats, use, &found, err);
    return status == TL_OK && found.process_id == process_id
               ? tl_nats_remove(nats, TL_BUCKET_TOKENS, found.revision, err)
               : status;
}

static double expiry_in(const tl_nats_message *message)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map = tl_nats_parse_json(message->data, arena);
    double expires = tl_as_number(tl_get(&map, "exp"), 0);
    tl_arena_destroy(arena);
    return expires;
}

static void export_use(const tl_nats_message *message, tl_store_entry_visitor *visit, void *context)
{
    char name[sizeof TL_USED_TOKEN_KEY + 2 * sizeof(tl_token_id)];
    snprintf(name, sizeof name, TL_USED_TOKEN_KEY "%s",
             strrchr(natsMsg_GetSubject(message->raw), '.') + 1);
    int64_t expires = tl_used_token_expiry_ms(expiry_in(message));
    visit(context, &(tl_store_entry){TL_ENTRY_METADATA, name, .time = expires});
}

/* A missing message may have been moved to the end of the stream by a concurrent removal of expired
 * tokens. So after a miss, the new end of the stream is read too. */
tl_status tl_cluster_tokens_export(tl_nats *nats, tl_store_entry_visitor *visit, void *context,
                                   tl_error *err)
{
    uint64_t seq = 0;
    for (bool has_missed = true; has_missed;) {
        tl_nats_seq_range range;
        if (tl_nats_get_seq_range(nats, TL_BUCKET_TOKENS, &range, err) != TL_OK)
            return TL_ERR_STORAGE;
        has_missed = false;
        for (seq = seq > range.first ? seq : range.first; seq <= range.last; seq++) {
            tl_nats_message message;
            tl_status status = tl_nats_get(nats, TL_BUCKET_TOKENS, seq, &message, err);
            if (status == TL_OK)
                export_use(&message, visit, context);
            tl_nats_message_release(&message);
            if (status == TL_ERR_STORAGE)
                return status;
            has_missed |= status != TL_OK;
        }
    }
    return TL_OK;
}

tl_status tl_cluster_tokens_import(tl_nats_pipeline *pipeline, const tl_store_entry *entries,
                                   size_t count, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_nats_append_op *appends = tl_arena_alloc(arena, count * sizeof *appends);
    for (size_t i = 0; i < count; i++) {
        tl_nats_escaped id = tl_nats_escape(entries[i].name + strlen(TL_USED_TOKEN_KEY));
        tl_nats_subject key =
            tl_nats_stream_subject(pipeline->nats, TL_BUCKET_TOKENS, "%s", id.text);
        char *json = tl_arena_printf(arena, "{\"exp\":%.3f}", (double)(entries[i].time - 1) / 1000);
        appends[i] = (tl_nats_append_op){TL_BUCKET_TOKENS, tl_arena_strdup(arena, key.text),
                                         TL_UNFENCED, .data = {(uint8_t *)json, strlen(json)}};
    }
    tl_status status = tl_nats_pipeline_append(pipeline, appends, count, err);
    tl_arena_destroy(arena);
    return status;
}

/* Only the front of the stream is ever removed. So a long-lived token's record is copied to the
 * end, or it would block the removal of all the records behind it. */
static tl_status prepare_removal(tl_nats *nats, uint64_t seq, bool *is_removable, tl_error *err)
{
    tl_nats_message message;
    tl_status status = tl_nats_get(nats, TL_BUCKET_TOKENS, seq, &message, err);
    double now = seconds_now(nats), expires = expiry_in(&message);
    *is_removable = status != TL_ERR_STORAGE && expires + KEEP_AFTER_EXPIRY < now;
    if (status == TL_OK && expires > now + LONG_LIFETIME &&
        (double)message.time / 1000 < now - LONG_LIFETIME) {
        tl_nats_append_op again = {TL_BUCKET_TOKENS, natsMsg_GetSubject(message.raw), seq,
                                   .data = message.data};
        status = tl_nats_append(nats, &again, err);
        *is_removable = status == TL_OK;
    }
    tl_nats_message_release(&message);
    return status == TL_ERR_STORAGE ? status : TL_OK;
}

tl_status tl_cluster_tokens_remove_expired(tl_nats *nats, const _Atomic bool *stop, tl_error *err)
{
    tl_nats_seq_range range = {0};
    tl_status status = tl_nats_get_seq_range(nats, TL_BUCKET_TOKENS, &range, err);
    uint64_t seq = range.first;
    for (bool is_removable = true; status == TL_OK && is_removable && seq <= range.last && !*stop;
         seq += is_removable)
        status = prepare_removal(nats, seq, &is_removable, err);
    return status == TL_OK && seq > range.first
               ? tl_nats_remove_before(nats, TL_BUCKET_TOKENS, seq, err)
               : status;
}
