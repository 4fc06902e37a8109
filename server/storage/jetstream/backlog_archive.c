/* What the webhook has yet to post of deleted rooms. Each part is a message on the shelf. */
#include "storage/jetstream/room_log.h"

#include <inttypes.h>

#define BACKLOG TL_ARCHIVE_BACKLOG ".%s" /* of a room */

tl_status tl_archive_write_backlog(tl_nats *nats, const tl_store_entry *part, tl_error *err)
{
    tl_nats_subject subject =
        tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, BACKLOG ".%s.%" PRIu64,
                               tl_nats_escape(part->name).text, part->incarnation, part->seq);
    if (part->body.size == 0)
        return tl_nats_remove_last(nats, TL_STREAM_ARCHIVE, subject.text, err);
    return tl_nats_append(
        nats,
        &(tl_nats_append_op){TL_STREAM_ARCHIVE, subject.text, TL_UNFENCED, .data = part->body},
        err);
}

tl_status tl_archive_read_backlog(tl_nats *nats, const char *room, tl_store_entry_visitor *visit,
                                  void *context, tl_error *err)
{
    tl_nats_subject prefix =
        room ? tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, BACKLOG, tl_nats_escape(room).text)
             : tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_BACKLOG);
    tl_nats_keys parts;
    tl_status status = tl_nats_list(nats, TL_STREAM_ARCHIVE, prefix.text, &parts, err);
    for (size_t i = 0; i < parts.count && status == TL_OK; i++) {
        tl_nats_subject subject = tl_nats_subject_under(prefix.text, "%s", parts.items[i]);
        tl_nats_message message;
        status = tl_nats_get_last(nats, TL_STREAM_ARCHIVE, subject.text, &message, err);
        if (status == TL_OK)
            visit(context, &(tl_store_entry){TL_ENTRY_WEBHOOK_BACKLOG, room, .body = message.data});
        else if (status == TL_ERR_NOT_FOUND) /* the last owner has just delivered it */
            status = TL_OK;
        tl_nats_message_release(&message);
    }
    tl_nats_keys_release(&parts);
    return status;
}
