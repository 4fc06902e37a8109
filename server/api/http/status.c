/* GET /v1/status: what is wrong with the server, in words. Unlike /healthz it needs a token,
 * because it may quote the world file and name paths. */
#include "api/http/exchange.h"

#include "storage/storage.h"

void tl_http_serve_status(tl_http_exchange *self)
{
    const tl_http *http = self->http;
    tl_value status = tl_map();
    if (http->frontend->ownership)
        tl_map_add(self->arena, &status, "node", tl_text(http->config->node));
    tl_error why;
    if (http->storage && tl_journal_writer_check(http->storage->writer, &why) != TL_OK)
        tl_map_add(self->arena, &status, "paused", tl_text(why.message));
    tl_map_add(self->arena, &status, "world_faults",
               tl_http_lines_of(self->arena, http->frontend->world_faults));
    tl_http_respond_json(self, 200, &status);
}
