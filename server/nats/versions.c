/* Replicas of NATS before 2.10.27 can lose acknowledged writes. nats.c does not tell a server's
 * version, but each server gives it in the line that it greets any connection with. */
#include "nats/client.h"

#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#define OLDEST_REPLICATING "2.10.27"

enum { MAX_GREETING = 64 << 10 };

static int connect_to(const struct addrinfo *address)
{
    int link = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval wait = {.tv_sec = TL_NATS_WAIT_MS / 1000};
    if (link >= 0 && (setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait) != 0 ||
                      setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) != 0 ||
                      connect(link, address->ai_addr, address->ai_addrlen) != 0)) {
        close(link);
        return -1;
    }
    return link;
}

/* `place` is HOST:PORT, with an IPv6 address in brackets. */
static int dial(const char *place)
{
    const char *port = strrchr(place, ':');
    int brackets = place[0] == '[';
    char host[256];
    snprintf(host, sizeof host, "%.*s", (int)(port - place) - 2 * brackets, place + brackets);
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, port + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;
    int link = -1;
    for (const struct addrinfo *address = found; address && link < 0; address = address->ai_next)
        link = connect_to(address);
    freeaddrinfo(found);
    return link;
}

/* A null if the server does not answer. */
static tl_value read_greeting(const char *place, tl_arena *arena)
{
    char *line = TL_NEW(char, MAX_GREETING + 1);
    int link = dial(place);
    size_t size = 0;
    for (ssize_t got; link >= 0 && !strchr(line, '\n'); size += (size_t)got)
        if ((got = read(link, line + size, MAX_GREETING - size)) <= 0)
            break;
    if (link >= 0)
        close(link);
    tl_value info = tl_null();
    const char *json = strchr(line, '{');
    if (json)
        tl_json_read(arena, json, strcspn(json, "\r\n"), &info, NULL);
    info = tl_value_copy(arena, &info);
    free(line);
    return info;
}

static uint64_t rank_of(const char *version)
{
    uint64_t rank = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        rank = rank << 16 | (uint16_t)strtoul(version, &end, 10);
        version = end + (*end == '.');
    }
    return rank;
}

tl_status tl_nats_check_versions(tl_nats *nats, tl_error *err)
{
    char **urls = NULL;
    int count = 0;
    uv_rwlock_rdlock(&nats->lock);
    natsConnection_GetServers(nats->connection, &urls, &count); /* with those that it was told of */
    uv_rwlock_rdunlock(&nats->lock);
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_status status = TL_OK;
    for (int i = 0; i < count; i++) {
        const char *place = urls[i] + strlen("nats://");
        tl_value info = status == TL_OK ? read_greeting(place, arena) : tl_null();
        const char *version = tl_as_text(tl_get(&info, "version"));
        if (version && tl_get(&info, "cluster") && rank_of(version) < rank_of(OLDEST_REPLICATING))
            status = tl_fail(err, TL_ERR_VERSION,
                             "the NATS server at %s has version %s, whose replicas can lose "
                             "writes; upgrade it to " OLDEST_REPLICATING " or later",
                             place, tl_quote(version).text);
        free(urls[i]);
    }
    free(urls);
    tl_arena_destroy(arena);
    return status;
}
