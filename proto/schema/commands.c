/* Checks a command from a client or a reaction, and reads it into its struct. */
#include "base/each.h"
#include "schema/check.h"
#include "schema/session.h"

const char *tl_op_name(tl_op op)
{
    return (unsigned)op < TL_OP_COUNT ? tl_ops[op].record.name : "unknown";
}

static tl_op op_named(const tl_value *name)
{
    int index = tl_choice_index(&tl_op_type, tl_as_text(name));
    return index < 0 ? TL_OP_COUNT : (tl_op)index;
}

tl_op tl_op_of(const tl_value *command)
{
    return op_named(tl_get(command, "op"));
}

/* Returns the op if it is among the first `count`, or reports a fault and returns TL_OP_COUNT. */
static tl_op check_op(const tl_key_path *path, const tl_value *command, const tl_value *name,
                      int count)
{
    tl_op op = op_named(name);
    if ((int)op < count)
        return op;
    tl_key_path here = tl_key_path_member(path, "op");
    if (command->kind != TL_MAP) {
        tl_report_mismatch(path, command, "a map with an `op`");
    } else if (!name) {
        tl_report_missing(path, command, "op");
    } else if (op != TL_OP_COUNT) {
        tl_report_fault(&here, name, TL_ERR_UNKNOWN_OP, "is \"%s\", which a reaction cannot run",
                        tl_op_name(op));
    } else if (tl_as_text(name)) {
        tl_suggestion suggestion = {.word = name->text};
        for (int i = 0; i < count; i++)
            tl_suggestion_consider(&suggestion, tl_op_name((tl_op)i));
        tl_report_fault(&here, name, TL_ERR_UNKNOWN_OP, "is %s, an unknown command%s",
                        tl_quote(name->text).text, tl_did_you_mean(suggestion.best).text);
    } else if (!tl_is_invalid(name)) {
        tl_report_mismatch(&here, name, "the name of a command");
    }
    return TL_OP_COUNT;
}

/* Until Lua has chosen the op, the op-specific fields are checked as free-form data. */
static tl_value check_action_with_lua_op(const tl_key_path *path, const tl_value *value)
{
    static const tl_type data = {.form = TL_FORM_DATA};
    tl_arena *arena = path->checker->arena;
    tl_value timing = tl_map(), rest = tl_map();
    EACH_MEMBER (member, value) {
        if (!tl_check_key(path, &member->key))
            return tl_invalid_marker(value);
        bool is_timing = tl_field_find(&tl_action_keys, &member->key).field;
        tl_map_add(arena, is_timing ? &timing : &rest, member->key.text, member->value);
    }
    rest = tl_check_map(path, &data, &rest);
    timing = tl_check_record(path, &tl_action_keys, 0, &timing);
    tl_value action = tl_map_copy(arena, &rest);
    tl_map_add_all(arena, &action, &timing);
    return action;
}

static bool report_wrapped_condition(const tl_key_path *path, const tl_value *action)
{
    const tl_value *when = tl_get(action, "when");
    const tl_value *wrapped = tl_inline_lua_source(when) ? when : NULL;
    EACH_ITEM (condition, when)
        wrapped = tl_inline_lua_source(condition) ? condition : wrapped;
    tl_key_path here = tl_key_path_member(path, "when");
    if (wrapped)
        tl_report_mismatch(&here, wrapped, "the expression alone: a condition is Lua already");
    return wrapped;
}

tl_value tl_check_action(const tl_key_path *outer, const tl_value *value)
{
    tl_key_path path = *outer;
    path.lua_mode = TL_LUA_DEFERRED;
    const tl_value *name = tl_get(value, "op");
    if (report_wrapped_condition(&path, value))
        return tl_invalid_marker(value);
    tl_key_path key_path = tl_key_path_member(&path, "key");
    if (tl_get(value, "key"))
        return tl_report_fault(&key_path, tl_get(value, "key"), TL_ERR_BAD_VALUE,
                               "is for a backend's commands, not for a reaction's");
    if (tl_inline_lua_source(name))
        return check_action_with_lua_op(&path, value);
    tl_op op = check_op(&path, value, name, TL_ACTION_OP_COUNT);
    if (op == TL_OP_COUNT)
        return tl_invalid_marker(value);
    tl_command_record_storage storage;
    tl_record record = tl_command_record(op, true, &storage);
    return tl_check_record(&path, &record, 0, value);
}

/* Returns the command's `ref` if it is valid, for an error to carry. It reports no fault. */
static const tl_value *usable_ref(const tl_value *command)
{
    const tl_value *ref = tl_get(command, "ref");
    tl_checker quiet = {.fault_count = 1};
    tl_key_path path = {.checker = &quiet};
    if (!ref || ref->kind == TL_PLAIN)
        return NULL;
    tl_value checked = tl_check_scalar(&path, &tl_scalar_type, ref);
    return tl_is_invalid(&checked) ? NULL : ref;
}

static bool check_player_rights(const tl_key_path *path, tl_op op, const tl_record *record,
                                const tl_value *command)
{
    if (!tl_ops[op].for_players) {
        tl_report_fault(path, command, TL_ERR_FORBIDDEN, "is only for backends");
        return false;
    }
    EACH_MEMBER (member, command) {
        const tl_field *field =
            tl_as_text(&member->key) ? tl_field_find(record, &member->key).field : NULL;
        if (!field || !(field->flags & TL_BACKEND_ONLY))
            continue;
        /* A player may set a backend-only flag to false, but false is a valid idempotency key. */
        const tl_value *given = &member->value;
        bool is_off = field->type == &tl_bool_type && given->kind == TL_BOOL && !given->boolean;
        if (given->kind != TL_NULL && !is_off) {
            tl_key_path here = tl_key_path_member(path, field->name);
            tl_report_fault(&here, &member->key, TL_ERR_FORBIDDEN, "is only for backends");
            return false;
        }
    }
    return true;
}

/* This is checked first. A newer client may send unknown fields, and its error should name the
 * version as the cause. */
static bool check_wire_version(const tl_key_path *path, const tl_value *hello)
{
    const tl_value *version = tl_get(hello, "version");
    if (tl_as_number(version, TL_WIRE_VERSION) == TL_WIRE_VERSION)
        return true;
    tl_key_path here = tl_key_path_member(path, "version");
    tl_report_fault(&here, version, TL_ERR_VERSION, "is %s, but this server speaks %d",
                    tl_value_for_message(version).text, TL_WIRE_VERSION);
    return false;
}

/* Returns the command with its `op` evaluated, so that the op's Lua runs only once. */
static tl_value with_op_evaluated(const tl_key_path *path, const tl_value *command)
{
    const tl_value *name = tl_get(command, "op");
    if (path->lua_mode != TL_LUA_EVALUATED || !tl_inline_lua_source(name))
        return *command;
    tl_key_path here = tl_key_path_member(path, "op");
    return tl_map_with(path->checker->arena, command, "op", tl_evaluate_if_lua(&here, name));
}

typedef struct checked_command {
    tl_op op;
    const tl_value *ref;
    tl_value map;
} checked_command;

static bool check_command(tl_checker *checker, const tl_value *value, bool player,
                          checked_command *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_key_path path = {.checker = checker,
                        .key = "command",
                        .lua_mode = checker->evaluate ? TL_LUA_EVALUATED : TL_LUA_AS_DATA};
    tl_value command = value ? with_op_evaluated(&path, value) : tl_null();
    out->ref = usable_ref(value);
    out->op = check_op(&path, &command, tl_get(&command, "op"), TL_OP_COUNT);
    if (out->op == TL_OP_COUNT)
        return false;
    path.key = tl_op_name(out->op);
    tl_command_record_storage storage;
    tl_record record = tl_command_record(out->op, false, &storage);
    if ((player && !check_player_rights(&path, out->op, &record, &command)) ||
        (out->op == TL_OP_HELLO && !check_wire_version(&path, &command)))
        return false;
    out->map = tl_check_record(&path, &record, 0, &command);
    if (checker->fault_count != faults_before)
        return false;
    out->ref = tl_get(&out->map, "ref");
    return true;
}

static tl_value entity_keys_in(tl_arena *arena, const tl_record *record, const tl_value *command)
{
    tl_member *members = tl_arena_alloc(arena, command->size * sizeof *members);
    tl_value keys = *command;
    keys.size = 0;
    keys.members = members;
    for (uint32_t i = 0; members && i < command->size; i++)
        if (tl_field_find(record, &command->members[i].key).used_in)
            members[keys.size++] = command->members[i];
    return keys;
}

bool tl_read_any_command(tl_checker *checker, const tl_value *value, bool player, tl_command *out)
{
    checked_command checked;
    bool valid = check_command(checker, value, player, &checked);
    *out = (tl_command){.op = checked.op, .ref = checked.ref};
    if (!valid)
        return false;
    out->key = tl_get(&checked.map, "key");
    const tl_record *record = &tl_ops[out->op].record;
    /* Only the commands of session.h have a struct, and so a size. Size 0 leaves `out` uncleared.
     */
    if (record->size == 0)
        tl_read_struct(record, &checked.map, out, checker->arena);
    if (out->op == TL_OP_SPAWN || out->op == TL_OP_CONFIGURE || out->op == TL_OP_SWEEP) {
        out->keys = entity_keys_in(checker->arena, record, &checked.map);
        out->name = tl_get_text(&out->keys, "name");
    }
    return tl_check_memory(checker);
}

bool tl_command_read(tl_checker *checker, const tl_value *value, bool player, tl_command *out)
{
    if (tl_read_simple_command(checker, value, player, out))
        return tl_check_memory(checker);
    return tl_read_any_command(checker, value, player, out);
}

static bool read_session_command(tl_checker *checker, const tl_value *value, tl_op op, void *out,
                                 checked_command *checked)
{
    bool valid = check_command(checker, value, false, checked);
    if (valid && checked->op != op) {
        tl_checker_fault(checker, value, TL_ERR_BAD_VALUE, "expected %s, not %s", tl_op_name(op),
                         tl_op_name(checked->op));
        valid = false;
    }
    tl_read_struct(&tl_ops[op].record, valid ? &checked->map : NULL, out, checker->arena);
    return valid && tl_check_memory(checker);
}

bool tl_hello_read(tl_checker *checker, const tl_value *value, tl_hello *out)
{
    checked_command checked;
    bool valid = read_session_command(checker, value, TL_OP_HELLO, out, &checked);
    out->ref = checked.ref;
    if (!valid || !tl_get(&checked.map, "events"))
        out->events = TL_DEFAULT_EVENTS;
    return valid;
}

bool tl_subscribe_read(tl_checker *checker, const tl_value *value, tl_subscribe *out)
{
    checked_command checked;
    bool valid = read_session_command(checker, value, TL_OP_SUBSCRIBE, out, &checked);
    out->ref = checked.ref;
    return valid;
}

bool tl_history_query_read(tl_checker *checker, const tl_value *value, tl_history_query *out)
{
    checked_command checked;
    bool valid = read_session_command(checker, value, TL_OP_HISTORY, out, &checked);
    out->ref = checked.ref;
    return valid;
}
