/* The shared scenario's driver for the C SDK, as tests/sdks/README.md describes it. It uses only
 * the public headers. Its clients trust `fingerprint TEXT` or `ca TEXT`, if those are its
 * arguments. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tripline/client.h>

enum { MAX_WORDS = 8, MAX_CLIENTS = 16, MAX_CALLS = 64 };

typedef enum call_state { CALL_ENDED, CALL_WAITING, CALL_WAITING_WITH_KEY } call_state;

typedef struct driven {
    char name[64];
    tl_client *client;
    call_state calls[MAX_CALLS]; /* by `ref` */
    int call_count;
} driven;

static tl_arena *arena; /* is reset after each request */
static tl_client_def trust;

static void print_text(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        printf(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    putchar('"');
}

static void print_json(const tl_value *value)
{
    bool is_map = value->kind == TL_MAP;
    if (is_map || value->kind == TL_LIST) {
        putchar(is_map ? '{' : '[');
        for (uint32_t i = 0; i < value->size; i++) {
            fputs(i > 0 ? "," : "", stdout);
            if (is_map) {
                print_text(value->members[i].key.text);
                putchar(':');
            }
            print_json(is_map ? &value->members[i].value : &value->items[i]);
        }
        putchar(is_map ? '}' : ']');
    } else if (value->kind == TL_TEXT) {
        print_text(value->text);
    } else if (value->kind == TL_INT) {
        printf("%" PRId64, value->integer);
    } else if (value->kind == TL_FLOAT) {
        printf("%.17g", value->number);
    } else {
        fputs(value->kind != TL_BOOL ? "null" : value->boolean ? "true" : "false", stdout);
    }
}

typedef struct field {
    const char *key;
    tl_value value;
} field;

#define MAP(...) map_of((const field[]){__VA_ARGS__, {0}})
#define LIST(...) list_of((const tl_value[]){__VA_ARGS__, tl_null()})

static tl_value map_of(const field *fields)
{
    tl_value map = tl_map();
    for (; fields->key; fields++)
        tl_map_add(arena, &map, fields->key, fields->value);
    return map;
}

static tl_value list_of(const tl_value *items)
{
    tl_value list = tl_list();
    for (; items->kind != TL_NULL; items++)
        tl_list_add(arena, &list, *items);
    return list;
}

static tl_value vector(tl_vec3 v)
{
    return tl_vector(arena, v);
}

static tl_value rotation(const double *rot)
{
    return LIST(tl_float(rot[0]), tl_float(rot[1]), tl_float(rot[2]), tl_float(rot[3]));
}

static tl_value mode_name(tl_client_ride_mode mode)
{
    return tl_text((const char *[]){NULL, "seat", "walk", "drive"}[mode]);
}

static tl_value describe_object(const tl_client_object *it)
{
    return MAP({"prefab", tl_text(it->prefab)}, {"parent", tl_text(it->parent)},
               {"pos", it->has_pos ? vector(it->pos) : tl_null()}, {"yaw", tl_float(it->yaw)},
               {"rot", rotation(it->rot)}, {"scale", vector(it->scale)}, {"tags", it->tags},
               {"vars", it->vars}, {"enabled", tl_bool(it->enabled)}, {"used", tl_bool(it->used)},
               {"inside", it->inside}, {"focused", it->focused},
               {"pose_tick", tl_float(it->pose_tick)}, {"mode", mode_name(it->mode)},
               {"carrier", tl_text(it->carrier)}, {"local_pos", vector(it->local_pos)},
               {"local_yaw", tl_float(it->local_yaw)});
}

static tl_value describe_client(const tl_client *client)
{
    tl_value inside = tl_list(), focused = tl_list(), visible = tl_map();
    const tl_client_focus *focus;
    const tl_client_object *object;
    for (size_t i = 0; tl_client_inside(client, i); i++)
        tl_list_add(arena, &inside, tl_text(tl_client_inside(client, i)));
    for (size_t i = 0; (focus = tl_client_focused(client, i)); i++)
        tl_list_add(arena, &focused,
                    MAP({"target", tl_text(focus->target)}, {"prompt", tl_text(focus->prompt)},
                        {"hold", tl_float(focus->hold)}));
    for (size_t i = 0; (object = tl_client_visible(client, i)); i++)
        tl_map_add(arena, &visible, object->entity, describe_object(object));

    const char *states[] = {"joining", "joined", "leaving", "closed", "reconnecting"};
    const tl_client_ride *ride = tl_client_get_ride(client);
    tl_status failure = tl_client_failure(client, NULL);
    return MAP({"state", tl_text(states[tl_client_get_state(client)])},
               {"failure", tl_text(failure ? tl_status_name(failure) : NULL)},
               {"entity", tl_text(tl_client_entity(client))},
               {"epoch", tl_int(tl_client_epoch(client))},
               {"tick", tl_float(tl_client_tick(client))},
               {"tick_rate", tl_float(tl_client_tick_rate(client))},
               {"ride", MAP({"mode", mode_name(ride->mode)}, {"carrier", tl_text(ride->carrier)},
                            {"pos", vector(ride->pos)}, {"yaw", tl_float(ride->yaw)})},
               {"inside", inside}, {"focused", focused}, {"visible", visible});
}

/* A call without a key gets no reply once its connection is lost. */
static void end_lost_calls(driven *self, tl_value *answers)
{
    for (int ref = 0; ref < self->call_count; ref++) {
        if (self->calls[ref] == CALL_WAITING) {
            self->calls[ref] = CALL_ENDED;
            tl_list_add(arena, answers, tl_text("network"));
        }
    }
}

static tl_value poll_client(driven *self)
{
    tl_value events = tl_list(), answers = tl_list();
    for (const tl_event *event; (event = tl_client_poll(self->client));) {
        bool is_error = event->kind == TL_EVENT_ERROR;
        if (event->ref && event->ref->kind == TL_INT) {
            self->calls[event->ref->integer] = CALL_ENDED;
            tl_list_add(
                arena, &answers,
                tl_text(is_error ? tl_status_name(event->code) : tl_event_kind_name(event->kind)));
            continue;
        }
        if (is_error && event->code == TL_ERR_NETWORK)
            end_lost_calls(self, &answers);
        tl_value borrowed = tl_event_to_value(arena, event);
        tl_list_add(arena, &events, tl_value_copy(arena, &borrowed));
    }
    tl_value answer = describe_client(self->client);
    tl_map_add(arena, &answer, "events", events);
    tl_map_add(arena, &answer, "answers", answers);
    return answer;
}

static const char *given(const char *word)
{
    return strcmp(word, "-") == 0 ? NULL : word;
}

static double number(const char *word)
{
    return strtod(word, NULL);
}

static tl_vec3 point(char **words)
{
    return (tl_vec3){number(words[0]), number(words[1]), number(words[2])};
}

static tl_status join(driven *self, char **words)
{
    for (char *plus; (plus = strchr(words[0], '+'));)
        *plus = ',';
    tl_client_def def = trust;
    def.address = words[0];
    def.timeout_ms = (uint32_t)(1000 * number(words[2]));
    def.reconnect_ms = (int64_t)(1000 * number(words[3]));
    def.token = given(words[4]);
    const tl_vec3 start = {-10, 0, 0};
    if (strcmp(words[1], "player") == 0) {
        def.name = given(self->name);
        def.pos = &start;
    } else {
        def.role = TL_CLIENT_BACKEND;
    }
    return tl_client_create(&def, &self->client, NULL);
}

static tl_status call(driven *self, const char *op, const char *key, tl_value command)
{
    if (self->call_count == MAX_CALLS)
        abort();
    tl_map_add(arena, &command, "op", tl_text(op));
    tl_map_add(arena, &command, "ref", tl_int(self->call_count));
    if (key)
        tl_map_add(arena, &command, "key", tl_text(key));
    self->calls[self->call_count++] = key ? CALL_WAITING_WITH_KEY : CALL_WAITING;
    return tl_client_send(self->client, &command, NULL);
}

#define IS(name) (strcmp(request, name) == 0)

static tl_status perform(driven *self, const char *request, char **words)
{
    tl_client *client = self->client;
    if (IS("join"))
        return join(self, words);
    if (IS("move"))
        return tl_client_move(client, point(words), NULL, NULL);
    if (IS("turn"))
        return tl_client_move(client, point(words), &(double){number(words[3])}, NULL);
    if (IS("press"))
        return tl_client_press(client, NULL, NULL);
    if (IS("press_on"))
        return given(words[1]) ? tl_client_press_at(client, words[0], number(words[1]), NULL)
                               : tl_client_press(client, words[0], NULL);
    if (IS("act"))
        return tl_client_act(client, words[0],
                             given(words[1]) ? (tl_vec3[]){point(words + 1)} : NULL,
                             given(words[4]) ? &(double){number(words[4])} : NULL, NULL);
    if (IS("release"))
        return tl_client_release(client, NULL);
    if (IS("token"))
        return tl_client_set_token(client, words[0], NULL);
    if (IS("delay"))
        return tl_client_set_delay(client, number(words[0]), NULL);
    if (IS("add_gold"))
        return call(self, "add", given(words[2]),
                    MAP({"entity", tl_text(words[0])}, {"var", tl_text("gold")},
                        {"value", tl_float(number(words[1]))}));
    if (IS("spawn"))
        return call(self, "spawn", NULL,
                    MAP({"name", tl_text(words[0])}, {"pos", vector((tl_vec3){1.5, 2, -3})},
                        {"tags", LIST(tl_text("a"), tl_text("b"))}, {"shape", tl_text("sphere")},
                        {"radius", tl_float(0.5)}, {"vars", MAP({"owner", tl_text("Zoë")})},
                        {"trigger", MAP({"id", tl_int(7)})}));
    if (IS("subscribe"))
        return call(
            self, "subscribe", NULL,
            MAP({"events", LIST(tl_text(words[0]))}, {"entities", LIST(tl_text(words[1]))}));
    if (IS("positions"))
        return call(self, "subscribe", NULL, MAP({"positions", tl_float(number(words[0]))}));
    if (!IS("leave"))
        return TL_ERR_UNKNOWN_OP;
    tl_client_leave(client);
    return TL_OK;
}

static tl_value answer(driven *self, const char *request, char **words)
{
    if (IS("poll"))
        return poll_client(self);
    if (IS("seen_tick")) {
        double tick = tl_client_seen_tick(self->client, given(words[0]));
        return MAP({"tick", tick < 0 ? tl_null() : tl_float(tick)});
    }
    if (IS("pose_at")) {
        tl_client_pose pose;
        if (!tl_client_pose_at(self->client, words[0], number(words[1]), &pose))
            return tl_map();
        return MAP({"pos", vector(pose.pos)}, {"yaw", tl_float(pose.yaw)},
                   {"rot", rotation(pose.rot)}, {"scale", vector(pose.scale)});
    }
    tl_status status = perform(self, request, words);
    return status == TL_OK ? tl_map() : MAP({"refused", tl_text(tl_status_name(status))});
}

static driven clients[MAX_CLIENTS];
static size_t client_count;

/* A name that has joined twice means its later client. */
static driven *find_client(const char *request, const char *name)
{
    if (IS("join") && client_count < MAX_CLIENTS) {
        snprintf(clients[client_count].name, sizeof clients->name, "%s", name);
        return &clients[client_count++];
    }
    for (size_t i = client_count; !IS("join") && i-- > 0;)
        if (strcmp(clients[i].name, name) == 0)
            return &clients[i];
    abort();
}

int main(int argc, char **argv)
{
    if (argc == 3)
        *(strcmp(argv[1], "ca") == 0 ? &trust.ca_pem : &trust.fingerprint) = argv[2];
    arena = tl_arena_create(NULL);
    for (char line[8192]; fgets(line, sizeof line, stdin); tl_arena_reset(arena)) {
        char *words[MAX_WORDS];
        for (size_t i = 0; i < MAX_WORDS; i++) {
            words[i] = strtok(i == 0 ? line : NULL, " \n");
            words[i] = words[i] ? words[i] : "-";
        }
        tl_value result = answer(find_client(words[0], words[1]), words[0], words + 2);
        print_json(&result);
        putchar('\n');
        fflush(stdout);
    }
    for (size_t i = 0; i < client_count; i++)
        tl_client_destroy(clients[i].client);
    tl_arena_destroy(arena);
    return 0;
}
