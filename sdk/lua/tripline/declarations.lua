-- The parts of <tripline/client.h> that this SDK uses, in the form that LuaJIT's FFI reads.
return [[
typedef int tl_status;
typedef struct tl_error { char message[320]; } tl_error;
typedef struct tl_vec3 { double x, y, z; } tl_vec3;
typedef struct tl_allocator { void *resize; void *context; } tl_allocator;
typedef struct tl_arena tl_arena;
typedef struct tl_event tl_event;
typedef struct tl_client tl_client;
typedef struct tl_member tl_member;

typedef int tl_kind;
enum { TL_NULL, TL_BOOL, TL_INT, TL_FLOAT, TL_TEXT, TL_BYTES, TL_LIST, TL_MAP };

typedef int tl_client_role;
enum { TL_CLIENT_PLAYER, TL_CLIENT_BACKEND, TL_CLIENT_OBSERVER };

typedef int tl_client_state;
enum {
    TL_CLIENT_JOINING, TL_CLIENT_JOINED, TL_CLIENT_LEAVING, TL_CLIENT_CLOSED, TL_CLIENT_RECONNECTING
};

typedef int tl_client_ride_mode;
enum { TL_CLIENT_RIDE_NONE, TL_CLIENT_RIDE_SEAT, TL_CLIENT_RIDE_WALK, TL_CLIENT_RIDE_DRIVE };

typedef struct tl_value {
    tl_kind kind;
    uint32_t size;
    union {
        bool boolean;
        int64_t integer;
        double number;
        const char *text;
        const struct tl_value *items;
        const tl_member *members;
    };
    uint32_t line, column;
} tl_value;

struct tl_member { tl_value key, value; };

typedef struct tl_client_def {
    const char *address, *name, *room, *prefab;
    const tl_vec3 *pos;
    double yaw;
    tl_client_role role;
    uint32_t timeout_ms;
    tl_allocator allocator;
    const char *token;
    int64_t reconnect_ms;
    const char *fingerprint, *ca_pem;
    bool allow_plaintext;
    uint64_t reserved[11];
} tl_client_def;

typedef struct tl_client_focus {
    const char *target, *interactor, *prompt;
    double hold;
    int32_t index;
} tl_client_focus;

typedef struct tl_client_object {
    const char *entity, *prefab, *parent;
    uint64_t revision;
    tl_vec3 pos;
    double yaw, rot[4];
    bool has_pos, enabled, used;
    tl_value tags, vars, inside, focused, description;
    tl_vec3 scale;
    double pose_tick;
    tl_client_ride_mode mode;
    const char *carrier;
    tl_vec3 local_pos;
    double local_yaw;
} tl_client_object;

typedef struct tl_client_pose {
    tl_vec3 pos;
    double yaw, rot[4];
    tl_vec3 scale;
} tl_client_pose;

typedef struct tl_client_ride {
    tl_client_ride_mode mode;
    const char *carrier;
    tl_vec3 pos;
    double yaw;
} tl_client_ride;

const char *tl_status_name(tl_status status);
tl_arena *tl_arena_create(const tl_allocator *allocator);
void tl_arena_destroy(tl_arena *arena);
void tl_arena_reset(tl_arena *arena);
tl_value tl_event_to_value(tl_arena *arena, const tl_event *event);

tl_status tl_client_create(const tl_client_def *def, tl_client **out, tl_error *err);
void tl_client_destroy(tl_client *client);
const tl_event *tl_client_poll(tl_client *client);
tl_client_state tl_client_get_state(const tl_client *client);
tl_status tl_client_failure(const tl_client *client, tl_error *err);
void tl_client_leave(tl_client *client);
void tl_client_close(tl_client *client);
tl_status tl_client_set_token(tl_client *client, const char *token, tl_error *err);
tl_status tl_client_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err);
tl_status tl_client_record_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err);
void tl_client_send_position(tl_client *client);
tl_status tl_client_press(tl_client *client, const char *target, tl_error *err);
tl_status tl_client_press_at(tl_client *client, const char *target, double seen_tick,
                             tl_error *err);
tl_status tl_client_act(tl_client *client, const char *name, const tl_vec3 *dir,
                        const double *seen_tick, tl_error *err);
tl_status tl_client_release(tl_client *client, tl_error *err);
tl_status tl_client_send(tl_client *client, const tl_value *command, tl_error *err);

const char *tl_client_entity(const tl_client *client);
uint32_t tl_client_epoch(const tl_client *client);
const tl_client_ride *tl_client_get_ride(const tl_client *client);
double tl_client_tick(const tl_client *client);
double tl_client_tick_rate(const tl_client *client);
tl_status tl_client_set_delay(tl_client *client, double seconds, tl_error *err);
double tl_client_seen_tick(const tl_client *client, const char *target);
bool tl_client_pose_at(const tl_client *client, const char *name, double tick, tl_client_pose *out);
const char *tl_client_inside(const tl_client *client, size_t index);
const tl_client_focus *tl_client_focused(const tl_client *client, size_t index);
size_t tl_client_visible_count(const tl_client *client);
const tl_client_object *tl_client_visible(const tl_client *client, size_t index);
const tl_client_object *tl_client_find_visible(const tl_client *client, const char *name);
const tl_client_focus *tl_client_object_focused(const tl_client_object *object, size_t index);
const tl_value *tl_client_view_changes(tl_client *client);
]]
