/* What all Tripline libraries share: the version, status codes, errors, the allocator and limits.
 * There is no shared state. */
#ifndef TRIPLINE_CORE_H
#define TRIPLINE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TL_VERSION "0.1.0"
#define TL_WIRE_VERSION 1
#define TL_WORLD_VERSION 1

/* A DLL exports by a list that the build makes, and its functions need no dllimport. */
#if defined(__GNUC__) && !defined(_WIN32)
#define TL_API __attribute__((visibility("default")))
#else
#define TL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The second column is the `code` of an `error` event. New rows go at the end. */
#define TL_STATUSES(X)                                                                             \
    X(TL_OK, "ok", "Success.")                                                                     \
    X(TL_ERR_UNKNOWN, "unknown", "A code from a newer server than this library knows.")            \
    X(TL_ERR_MEMORY, "memory", "Memory ran out.")                                                  \
    X(TL_ERR_MALFORMED, "malformed", "The bytes are not valid MessagePack, JSON or YAML.")         \
    X(TL_ERR_UNKNOWN_OP, "unknown_op", "No command has this `op`.")                                \
    X(TL_ERR_UNKNOWN_ENTITY, "unknown_entity", "No entity has this name.")                         \
    X(TL_ERR_DUPLICATE_NAME, "duplicate_name", "The name is taken.")                               \
    X(TL_ERR_BAD_VALUE, "bad_value", "A field is unknown, missing or has an unusable value.")      \
    X(TL_ERR_STATIC, "static", "A static entity cannot move.")                                     \
    X(TL_ERR_FORBIDDEN, "forbidden", "The sender's role does not allow this.")                     \
    X(TL_ERR_LIMIT, "limit", "A limit was passed; the message names it.")                          \
    X(TL_ERR_UNSUPPORTED, "unsupported", "A reserved key or command that is not built yet.")       \
    X(TL_ERR_SCRIPT, "script", "Lua failed, or ran out of its budget.")                            \
    X(TL_ERR_REACTION_LOOP, "reaction_loop", "Reactions kept causing one another.")                \
    X(TL_ERR_STALE_EPOCH, "stale_epoch", "The move was made before the entity's last teleport.")   \
    X(TL_ERR_VERSION, "version", "The server does not speak this version of the protocol.")        \
    X(TL_ERR_FULL, "full",                                                                         \
      "There is no place for another client or room now, or it joins too often.")                  \
    X(TL_ERR_TIMEOUT, "timeout", "The other side did not answer in time.")                         \
    X(TL_ERR_SLOW, "slow", "The client stopped reading, or kept falling behind.")                  \
    X(TL_ERR_SHUTDOWN, "shutdown", "The server is closing.")                                       \
    X(TL_ERR_RESUME_EXPIRED, "resume_expired", "The missed events are gone; a snapshot follows.")  \
    X(TL_ERR_REPLACED, "replaced", "The same player has joined on another connection.")            \
    X(TL_ERR_UNAUTHORIZED, "unauthorized", "A token or key is missing, wrong or used up.")         \
    X(TL_ERR_NETWORK, "network", "An address or connection cannot be used.")                       \
    X(TL_ERR_STORAGE, "storage", "The server cannot use its data folder, or NATS.")                \
    X(TL_ERR_NOT_FOUND, "not_found", "An HTTP request names no route or room that there is.")      \
    X(TL_ERR_REDIRECT, "redirect", "Another node has the room.")                                   \
    X(TL_ERR_DELETED, "deleted", "The room was deleted. Do not join it again.")                    \
    X(TL_ERR_BLOCKED, "blocked", "A solid or the room's bounds stopped the player's move.")        \
    X(TL_ERR_KICKED, "kicked", "The player was kicked. Do not reconnect.")                         \
    X(TL_ERR_BANNED, "banned", "The account is banned from the room. Do not try again.")

#define TL_STATUS_ENUMERATOR(id, name, doc) id,
typedef enum tl_status { TL_STATUSES(TL_STATUS_ENUMERATOR) } tl_status;
#undef TL_STATUS_ENUMERATOR

TL_API const char *tl_status_name(tl_status status);

/* A call that fails changes nothing. It writes the cause to its tl_error, unless that is NULL. */
typedef struct tl_error {
    char message[320]; /* always valid UTF-8 */
} tl_error;

/* `resize` is like realloc, but a size of 0 frees. A zeroed allocator means the C library's. */
typedef struct tl_allocator {
    void *(*resize)(void *context, void *block, size_t size);
    void *context;
} tl_allocator;

/* A zero field gets the default in its comment. docs/limits.md has the highest values. */
typedef struct tl_limits {
    uint32_t file_bytes; /* of a world file; 256 MiB */
    uint32_t nesting;    /* of lists and maps in a command; 32 */
    uint32_t entities;   /* in a world; 1,000,000 */
    uint32_t timers;     /* waiting in a world; 1,000,000 */
    uint32_t layers;     /* in a world; 64 */
    uint32_t points;     /* of a prism or hull; 1,024 */
    uint32_t memory_mib; /* of a world, without its template; it fails beyond that; no limit */
    uint32_t remembered; /* players that have left a world; 100,000 */
    uint32_t denials;    /* of one object in 10 s that get a `seq`; 20 */
    uint32_t reserved[7];
} tl_limits;

/* A position or size in metres. */
typedef struct tl_vec3 {
    double x, y, z;
} tl_vec3;

#ifdef __cplusplus
}
#endif

#endif
