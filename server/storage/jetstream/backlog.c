/* What the webhook has yet to post of deleted rooms. Each part is a message on the shelf. */
#include "storage/jetstream/books.h"

#include <inttypes.h>

#define BACKLOG TL_SHELF_BACKLOG ".%s" /* of a room */

tl_status tl_backlog_write(tl_nats *nats, const tl_entry *part, tl_error *err)
{
    tl_subject subject = tl_key_in(nats, TL_STREAM_SHELF, BACKLOG ".%s.%" PRIu64,
                                   tl_escape(part->name).text, part->incarnation, part->seq);
    if (part->body.size == 0)
        return tl_nats_remove_last(nats, TL_STREAM_SHELF, subject.text, err);
    return tl_nats_append(
        nats, &(tl_append){TL_STREAM_SHELF, subject.text, TL_UNFENCED, .data = part->body}, err);
}

tl_status tl_backlog_read(tl_nats *nats, const char *room, tl_note_visitor *visit, void *context,
                          tl_error *err)
{
    tl_subject prefix = room ? tl_key_in(nats, TL_STREAM_SHELF, BACKLOG, tl_escape(room).text)
                             : tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_BACKLOG);
    tl_keys parts;
    tl_status status = tl_nats_list(nats, TL_STREAM_SHELF, prefix.text, &parts, err);
    for (size_t i = 0; i < parts.count && status == TL_OK; i++) {
        tl_subject subject = tl_key_under(prefix.text, "%s", parts.items[i]);
        tl_message message;
        status = tl_nats_get_last(nats, TL_STREAM_SHELF, subject.text, &message, err);
        if (status == TL_OK)
            visit(context, &(tl_entry){TL_ENTRY_BACKLOG, room, .body = message.data});
        else if (status == TL_ERR_NOT_FOUND) /* the last owner has just delivered it */
            status = TL_OK;
        tl_message_release(&message);
    }
    tl_keys_release(&parts);
    return status;
}
