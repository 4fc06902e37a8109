/* GET /v1/ws: the opening handshake of a WebSocket (RFC 6455, section 4.2). */
#include "api/http/exchange.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

enum { KEY_SIZE = 24 }; /* 16 bytes in base 64 */

static bool asks_for_websocket(const tl_http_request *request)
{
    return request->asks_to_upgrade && strcmp(request->method, "GET") == 0 && request->upgrade &&
           strcasecmp(request->upgrade, "websocket") == 0;
}

static void add_accept_header(tl_http_exchange *self)
{
    unsigned char text[KEY_SIZE + sizeof KEY_SUFFIX], digest[SHA_DIGEST_LENGTH];
    snprintf((char *)text, sizeof text, "%s" KEY_SUFFIX, self->request.websocket_key);
    SHA1(text, sizeof text - 1, digest);
    EVP_EncodeBlock(text, digest, sizeof digest);
    tl_http_add_header(self, "Sec-WebSocket-Accept", (const char *)text);
}

/* A browser fails the connection unless the server picks one of the subprotocols that it offers.
 * They mean nothing to this server, so it picks the first. */
static void add_protocol_header(tl_http_exchange *self)
{
    const char *offer = self->request.websocket_protocol;
    size_t size = 0;
    while (offer && isgraph((unsigned char)offer[size]) && offer[size] != ',')
        size++;
    if (size > 0)
        tl_http_add_header(self, "Sec-WebSocket-Protocol", tl_arena_text(self->arena, offer, size));
}

void tl_http_serve_websocket(tl_http_exchange *self)
{
    const tl_http_request *request = &self->request;
    tl_http_add_header(self, "Upgrade", "websocket");
    if (!asks_for_websocket(request)) {
        tl_http_reject(self, 426, TL_ERR_BAD_VALUE, "this route is for WebSocket");
    } else if (!request->websocket_version || strcmp(request->websocket_version, "13") != 0) {
        tl_http_add_header(self, "Sec-WebSocket-Version", "13");
        tl_http_reject(self, 426, TL_ERR_BAD_VALUE, "the Sec-WebSocket-Version must be 13");
    } else if (!request->websocket_key || strlen(request->websocket_key) != KEY_SIZE) {
        tl_http_reject(self, 400, TL_ERR_BAD_VALUE,
                       "the Sec-WebSocket-Key must be 16 bytes in base 64");
    } else {
        self->must_close = false;
        tl_http_add_header(self, "Connection", "Upgrade");
        add_accept_header(self);
        add_protocol_header(self);
        tl_http_respond(self, 101, NULL);
    }
}
