/* A game that has the system's ENet and OpenSSL. It joins ADDRESS, encrypted for FINGERPRINT, then
 * uses its own two libraries, and prints what it finds. */
#include <enet/enet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <tripline/client.h>

static size_t allocations; /* by the game's two libraries */

static void *enet_allocate(size_t size)
{
    allocations++;
    return malloc(size);
}

static void *openssl_allocate(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return enet_allocate(size);
}

static void join(tl_client *client)
{
    while (tl_client_get_state(client) == TL_CLIENT_JOINING)
        tl_client_poll(client);
    printf("joined: %d\n", tl_client_get_state(client) == TL_CLIENT_JOINED);
}

static bool own_enet_connects(tl_client *client)
{
    ENetAddress loopback = {.host = htonl(INADDR_LOOPBACK)};
    ENetHost *listener = enet_host_create(&loopback, 1, 1, 0, 0);
    ENetHost *caller = enet_host_create(&loopback, 1, 1, 0, 0);
    if (!listener || !caller || !enet_host_connect(caller, &listener->address, 1, 0))
        return false;
    ENetEvent event;
    while (enet_host_service(listener, &event, 1) == 0) {
        enet_host_service(caller, NULL, 0);
        tl_client_poll(client);
    }
    return event.type == ENET_EVENT_TYPE_CONNECT;
}

int main(int argc, char **argv)
{
    if (argc != 3 || !CRYPTO_set_mem_functions(openssl_allocate, NULL, NULL))
        return 1;
    enet_initialize_with_callbacks(ENET_VERSION,
                                   &(ENetCallbacks){.malloc = enet_allocate, .free = free});
    ERR_raise(ERR_LIB_USER, 7);

    size_t before = allocations;
    tl_client *client;
    if (tl_client_create(&(tl_client_def){argv[1], .fingerprint = argv[2]}, &client, NULL) != TL_OK)
        return 1;
    join(client);
    printf("allocations through the game's libraries: %zu\n", allocations - before);
    printf("the game's OpenSSL error: %d\n", ERR_GET_REASON(ERR_get_error()));
    printf("the game's ENet connects: %d\n", own_enet_connects(client));
    tl_client_destroy(client);
    printf("the game's OpenSSL has TLS 1.3: %d\n",
           SSL_CTX_set_ciphersuites(SSL_CTX_new(TLS_method()), "TLS_AES_128_GCM_SHA256"));
    printf("its allocations are counted: %d\n", allocations > before);
    return 0;
}
