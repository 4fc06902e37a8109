/* Stores the undelivered webhook events of deleted rooms in the archive, one message per part. */
#include "storage/jetstream/log_format.h"

tl_status tl_archive_write_backlog(tl_nats *nats, const tl_store_entry *part, tl_error *err)
{
    tl_nats_subject subject =
        TL_ARCHIVE_SUBJECT(nats, "backlog.%s.%s.%" PRIu64, tl_nats_escape(part->name).text,
                           part->incarnation, part->seq);
    if (part->body.size == 0)
        return tl_nats_remove_last(nats, TL_STREAM_ARCHIVE, subject.text, err);
    return tl_archive_put(nats, subject, part->body, err);
}

tl_status tl_archive_read_backlog(tl_nats *nats, const char *room, tl_store_entry_visitor *visit,
                                  void *context, tl_error *err)
{
    tl_nats_subject prefix = room
                                 ? TL_ARCHIVE_SUBJECT(nats, "backlog.%s", tl_nats_escape(room).text)
                                 : TL_ARCHIVE_SUBJECT(nats, "backlog");
    tl_strings parts;
    tl_status status = tl_nats_list(nats, TL_STREAM_ARCHIVE, prefix.text, &parts, err);
    for (size_t i = 0; i < parts.count && status == TL_OK; i++) {
        tl_nats_subject subject = tl_nats_subject_under(prefix.text, "%s", parts.items[i]);
        tl_nats_message message;
        status = tl_archive_get(nats, subject, &message, err);
        if (status == TL_OK)
            visit(context, &(tl_store_entry){TL_ENTRY_WEBHOOK_BACKLOG, room, .body = message.data});
        else if (status == TL_ERR_NOT_FOUND) /* the previous owner has just delivered it */
            status = TL_OK;
        tl_nats_message_release(&message);
    }
    tl_strings_release(&parts);
    return status;
}
