/* Reads, lists and removes the messages of JetStream streams. */
#include "nats/client.h"

#include <inttypes.h>
#include <stdio.h>

tl_status tl_nats_failure(natsStatus status, tl_error *err)
{
    natsStatus last_status = NATS_OK;
    const char *text = nats_GetLastError(&last_status);
    if (status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS)
        return tl_fail(err, TL_ERR_STORAGE, "JetStream does not answer");
    if (status == NATS_INSUFFICIENT_BUFFER || status == NATS_CONNECTION_DISCONNECTED ||
        status == NATS_CONNECTION_CLOSED)
        return tl_fail(err, TL_ERR_STORAGE, "NATS cannot be reached");
    if (!text || last_status != status)
        text = natsStatus_GetText(status);
    const char *after_location = text[0] == '(' ? strstr(text, "): ") : NULL; /* (file.c:12): */
    return tl_fail(err, TL_ERR_STORAGE, "NATS: %s", after_location ? after_location + 3 : text);
}

tl_bytes tl_nats_data(const natsMsg *message)
{
    return (tl_bytes){(const uint8_t *)natsMsg_GetData(message),
                      (size_t)natsMsg_GetDataLength(message)};
}

static tl_status fail_on_stream(tl_nats *self, tl_nats_stream stream, natsStatus status,
                                jsErrCode code, tl_error *err)
{
    self->failures++;
    if (code == JSStreamNotFoundErr)
        return tl_fail(err, TL_ERR_STORAGE, "NATS has no stream %s", self->streams[stream]);
    return tl_nats_failure(status, err);
}

/* Gets the last message of `subject`, or if that is NULL the message `seq`. */
static tl_status get(tl_nats *self, tl_nats_stream stream, const char *subject, uint64_t seq,
                     tl_nats_message *out, tl_error *err)
{
    *out = (tl_nats_message){0};
    const char *name = self->streams[stream];
    jsErrCode code = 0;
    natsStatus status = TL_NATS_CALL(
        self, subject ? js_GetLastMsg(&out->raw, self->jetstream, name, subject, NULL, &code)
                      : js_GetMsg(&out->raw, self->jetstream, name, seq, NULL, &code));
    if (code == JSNoMessageFoundErr)
        return tl_fail(err, TL_ERR_NOT_FOUND, "a message is missing from NATS");
    if (status != NATS_OK)
        return fail_on_stream(self, stream, status, code, err);
    out->seq = natsMsg_GetSequence(out->raw);
    out->time = natsMsg_GetTime(out->raw) / 1000000;
    out->data = tl_nats_data(out->raw);
    return TL_OK;
}

tl_status tl_nats_get(tl_nats *self, tl_nats_stream stream, uint64_t seq, tl_nats_message *out,
                      tl_error *err)
{
    return get(self, stream, NULL, seq, out, err);
}

tl_status tl_nats_get_last(tl_nats *self, tl_nats_stream stream, const char *subject,
                           tl_nats_message *out, tl_error *err)
{
    return get(self, stream, subject, 0, out, err);
}

tl_status tl_nats_call_jetstream(tl_nats *self, const char *subject, const char *json,
                                 tl_arena *arena, tl_value *out, tl_error *err)
{
    natsMsg *request = NULL, *answer = NULL;
    natsStatus status = natsMsg_Create(&request, subject, NULL, json, (int)strlen(json));
    if (status == NATS_OK)
        status = tl_nats_request(self, request, &answer);
    *out = tl_nats_parse_json(tl_nats_data(answer), arena);
    natsMsg_Destroy(request);
    natsMsg_Destroy(answer);
    if (status != NATS_OK)
        return tl_nats_failure(status, err);
    const tl_value *error = tl_get(out, "error");
    const char *cause = tl_get_text(error, "description");
    bool is_absent = tl_as_number(tl_get(error, "err_code"), 0) == JSNoMessageFoundErr;
    return error ? tl_fail(err, is_absent ? TL_ERR_NOT_FOUND : TL_ERR_STORAGE, "NATS refuses: %s",
                           cause ? cause : "it gives no cause")
                 : TL_OK;
}

/* nats.c offers this query only as a direct get, which a replica may answer. So this asks the
 * leader for the seq, and then gets that message. */
tl_status tl_nats_get_next(tl_nats *self, tl_nats_stream stream, const char *subject, uint64_t seq,
                           tl_nats_message *out, tl_error *err)
{
    *out = (tl_nats_message){0};
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    const char *api = tl_arena_printf(arena, "$JS.API.STREAM.MSG.GET.%s", self->streams[stream]);
    const char *query =
        tl_arena_printf(arena, "{\"seq\":%" PRIu64 ",\"next_by_subj\":\"%s\"}", seq, subject);
    tl_value answer;
    tl_status status = tl_nats_call_jetstream(self, api, query, arena, &answer, err);
    seq = (uint64_t)tl_as_number(tl_get(tl_get(&answer, "message"), "seq"), 0);
    tl_arena_destroy(arena);
    return status == TL_OK ? tl_nats_get(self, stream, seq, out, err) : status;
}

const char *tl_nats_header(natsMsg *message, const char *name)
{
    const char *value = NULL;
    return message && natsMsgHeader_Get(message, name, &value) == NATS_OK ? value : NULL;
}

tl_value tl_nats_parse_json(tl_bytes data, tl_arena *arena)
{
    tl_value value = tl_null();
    if (data.size > 0)
        tl_json_read(arena, (const char *)data.at, data.size, &value, NULL);
    return value;
}

void tl_nats_message_release(tl_nats_message *message)
{
    natsMsg_Destroy(message->raw);
    *message = (tl_nats_message){0};
}

tl_status tl_nats_get_json(tl_nats *self, tl_nats_stream bucket, const char *key, tl_arena *arena,
                           tl_value *out, uint64_t *revision, tl_error *err)
{
    tl_nats_message message;
    tl_status status = tl_nats_get_last(self, bucket, key, &message, err);
    *out = tl_nats_parse_json(message.data, arena);
    *revision = message.seq;
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_nats_remove(tl_nats *self, tl_nats_stream stream, uint64_t seq, tl_error *err)
{
    if (tl_nats_check_writable(self, stream, err) != TL_OK)
        return TL_ERR_STORAGE;
    natsStatus status =
        TL_NATS_CALL(self, js_DeleteMsg(self->jetstream, self->streams[stream], seq, NULL, NULL));
    if (status == NATS_OK)
        return TL_OK;
    tl_nats_failure(status, err);

    /* The error does not say whether the message was already gone. */
    tl_nats_message message;
    bool is_gone = tl_nats_get(self, stream, seq, &message, NULL) == TL_ERR_NOT_FOUND;
    tl_nats_message_release(&message);
    return is_gone ? TL_OK : TL_ERR_STORAGE;
}

tl_status tl_nats_remove_last(tl_nats *self, tl_nats_stream stream, const char *subject,
                              tl_error *err)
{
    tl_nats_message last;
    tl_status status = tl_nats_get_last(self, stream, subject, &last, err);
    if (status == TL_OK)
        status = tl_nats_remove(self, stream, last.seq, err);
    tl_nats_message_release(&last);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_status purge(tl_nats *self, tl_nats_stream stream, jsOptions options, tl_error *err)
{
    if (tl_nats_verify_id(self, err) != TL_OK)
        return TL_ERR_STORAGE;
    options.Wait = INT64_C(5) * TL_NATS_WAIT_MS;
    jsErrCode code = 0;
    natsStatus status =
        TL_NATS_CALL(self, js_PurgeStream(self->jetstream, self->streams[stream], &options, &code));
    return status == NATS_OK ? TL_OK : fail_on_stream(self, stream, status, code, err);
}

tl_status tl_nats_remove_before(tl_nats *self, tl_nats_stream stream, uint64_t seq, tl_error *err)
{
    if (seq <= 1) /* NATS would purge the whole stream */
        return TL_OK;
    return purge(self, stream, (jsOptions){.Stream.Purge.Sequence = seq}, err);
}

tl_status tl_nats_remove_all(tl_nats *self, tl_nats_stream stream, const char *subjects,
                             tl_error *err)
{
    return purge(self, stream, (jsOptions){.Stream.Purge.Subject = subjects}, err);
}

natsStatus tl_nats_stream_info(tl_nats *self, tl_nats_stream stream, jsOptions *options,
                               jsStreamInfo **out, jsErrCode *code)
{
    *out = NULL;
    *code = 0;
    return TL_NATS_CALL(
        self, js_GetStreamInfo(out, self->jetstream, self->streams[stream], options, code));
}

tl_status tl_nats_get_seq_range(tl_nats *self, tl_nats_stream stream, tl_nats_seq_range *out,
                                tl_error *err)
{
    jsStreamInfo *info;
    jsErrCode code;
    natsStatus status = tl_nats_stream_info(self, stream, NULL, &info, &code);
    if (status != NATS_OK)
        return fail_on_stream(self, stream, status, code, err);
    const jsStreamState *state = &info->State;
    *out =
        (tl_nats_seq_range){state->Msgs > 0 ? state->FirstSeq : state->LastSeq + 1, state->LastSeq};
    jsStreamInfo_Destroy(info);
    return TL_OK;
}

tl_status tl_nats_list(tl_nats *self, tl_nats_stream stream, const char *prefix, tl_strings *out,
                       tl_error *err)
{
    *out = (tl_strings){0};
    tl_nats_subject filter;
    size_t skipped = (size_t)snprintf(filter.text, sizeof filter.text, "%s.>", prefix) - 1;
    jsOptions options = {.Wait = INT64_C(2) * TL_NATS_WAIT_MS,
                         .Stream.Info.SubjectsFilter = filter.text};
    jsStreamInfo *info;
    jsErrCode code;
    natsStatus status = tl_nats_stream_info(self, stream, &options, &info, &code);
    if (status != NATS_OK)
        return fail_on_stream(self, stream, status, code, err);
    const jsStreamStateSubjects *subjects = info->State.Subjects;
    for (int i = 0; subjects && i < subjects->Count; i++)
        tl_strings_add(out, subjects->List[i].Subject + skipped);
    /* NATS reports a subject count only for the whole stream, so only a full list is checked. */
    bool is_incomplete = strcmp(prefix, self->prefixes[stream]) == 0 &&
                         (int64_t)out->count < info->State.NumSubjects;
    jsStreamInfo_Destroy(info);
    return is_incomplete ? tl_fail(err, TL_ERR_STORAGE, "NATS has listed only some of the subjects")
                         : TL_OK;
}

void tl_nats_set_time(tl_nats *self, int64_t time)
{
    self->clock_offset = time - (int64_t)(tl_now() / TL_MILLISECOND);
}

int64_t tl_nats_time(const tl_nats *self)
{
    return (int64_t)(tl_now() / TL_MILLISECOND) + self->clock_offset;
}
