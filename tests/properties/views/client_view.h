/* What a player's client knows, kept as docs/protocol.md says under "Views". It fails the case on
 * an event that contradicts earlier ones, such as an `exit` without an `enter`. */
#pragma once

#include "framework/property.h"

typedef enum belief_kind {
    DESCRIBED, /* entity, and its description without its pose and tags */
    PLACED,    /* object, and its position */
    MOVING,    /* entity, and its trajectory */
    RIDING,    /* entity, and its mode; or entity, "carrier", and that */
    TAGGED,    /* entity, tag */
    HAS_VAR,   /* entity, var, and its value */
    DISABLED,  /* entity, component or "" */
    USED,      /* entity */
    GONE,      /* an entity that the file shows to all */
    VISITING,  /* object, trigger */
    FOCUSING   /* object, interactor, and the target */
} belief_kind;

typedef struct belief {
    belief_kind kind;
    char entity[24], key[24];
    char *value;
} belief;

typedef struct client_view {
    const char *name;
    belief beliefs[1024];
    uint32_t count;
} client_view;

void client_view_load(client_view *view, const char *name, const tl_value *snapshot);
void client_view_release(client_view *view);
/* A filtered client takes no visit or focus from `appeared` and `disappeared`. */
void client_view_apply(client_view *view, const tl_value *event, bool is_filtered);
void client_view_move(client_view *view, const char *entity, tl_vec3 pos);

/* A NULL entity or key matches any. */
belief *client_view_find(client_view *view, belief_kind kind, const char *entity, const char *key);
void client_view_forget(client_view *view, belief_kind kind, const char *entity, const char *key);
