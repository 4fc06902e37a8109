/* Checks and reads a command in one pass over its table, without making a canonical copy. It takes
 * only valid commands whose fields are scalars or vectors, which is nearly all that arrive in bulk.
 * Any other command goes through the general checker, which reports the faults. */
#include "base/bytes.h"
#include "base/each.h"
#include "schema/check.h"

typedef struct simple_reader {
    tl_key_path path; /* its checker counts faults, and reports none */
    const tl_value *command;
    bool player;
    uint32_t unread; /* members */
    uint64_t keys;   /* a key_bit for each, which rules out most of the absent fields */
} simple_reader;

/* A checker without a list of faults builds no message once it has counted one. */
enum { QUIET = 1 };

static bool has_fault(const simple_reader *self)
{
    return self->path.checker->fault_count > QUIET;
}

static uint64_t key_bit(const char *key, uint32_t size)
{
    return UINT64_C(1) << ((uint8_t)key[0] + 7 * size) % 64;
}

static const tl_value *value_of(const simple_reader *self, const tl_field *field)
{
    if (!(self->keys & key_bit(field->name, field->name_size)))
        return NULL;
    const tl_member *member = self->command->members, *end = member + self->command->size;
    for (; member < end; member++)
        if (member->key.size == field->name_size &&
            tl_same_bytes(member->key.text, field->name, field->name_size))
            return &member->value;
    return NULL;
}

static bool read_number(const tl_type *type, const tl_value *value, double *out)
{
    if (value->kind != TL_FLOAT && value->kind != TL_INT)
        return false;
    *out = value->kind == TL_FLOAT ? value->number : (double)value->integer;
    return *out > type->min && *out <= type->max;
}

/* Takes the commonest values. A false result only means that the value needs a full check. */
static bool read_common_value(const tl_type *type, const tl_value *value, void *at)
{
    switch (type->form) {
    case TL_FORM_NAME:
    case TL_FORM_ENTITY:
        if (value->kind != TL_TEXT || value->size == 0 || value->size > TL_MAX_NAME ||
            value->text[0] == '$' || !tl_is_ascii(value->text, value->size))
            return false;
        *(const char **)at = value->text;
        return true;
    case TL_FORM_NUMBER:
        return read_number(type, value, at);
    case TL_FORM_VECTOR:
        return value->kind == TL_LIST && value->size == 3 &&
               read_number(type, &value->items[0], &((tl_vec3 *)at)->x) &&
               read_number(type, &value->items[1], &((tl_vec3 *)at)->y) &&
               read_number(type, &value->items[2], &((tl_vec3 *)at)->z);
    default:
        return false;
    }
}

static bool read_other_value(simple_reader *self, const tl_type *type, const tl_value *value,
                             void *at)
{
    if (type->form > TL_FORM_SCALAR || type->form == TL_FORM_LUA || value->kind == TL_PLAIN)
        return false;
    tl_value checked = tl_check_value(&self->path, type, value);
    if (has_fault(self))
        return false;
    /* The struct may keep a pointer to a scalar, which is canonical as it was given. */
    tl_read_value(type, value->kind == TL_LIST ? &checked : value, at, NULL);
    return true;
}

static bool read_field(simple_reader *self, const tl_field *field, const tl_value *value, char *out)
{
    if (!field->value_at || field->flags & TL_KEEP_AS_VALUE ||
        (self->player && field->flags & TL_BACKEND_ONLY) ||
        (field->excludes && tl_get(self->command, field->excludes)))
        return false;
    self->unread--;
    if (field->present_at)
        *(bool *)(out + field->present_at - 1) = true;
    void *at = out + field->value_at - 1;
    return read_common_value(field->type, value, at) ||
           read_other_value(self, field->type, value, at);
}

static bool read_record(simple_reader *self, const tl_record *record, char *out)
{
    const tl_field *field = record->fields;
    for (uint32_t left = record->field_count; left > 0; left--, field++) {
        const tl_value *value = field->name ? value_of(self, field) : NULL;
        if (value) {
            if (!read_field(self, field, value, out))
                return false;
        } else if (field->name) {
            if (tl_is_required(field) || field->default_number != 0 || field->default_text)
                return false;
        } else if (field->type->used_in || field->type->record->rule ||
                   !read_record(self, field->type->record,
                                out + (field->value_at ? field->value_at - 1 : 0))) {
            return false;
        }
    }
    return true;
}

static bool is_key(const tl_value *key, const char *name)
{
    return key->size == strlen(name) && memcmp(key->text, name, strlen(name)) == 0;
}

static bool read_op(const simple_reader *self, const tl_value *name, tl_op *out)
{
    if (name->kind != TL_TEXT || !tl_is_ascii(name->text, name->size))
        return false;
    int index = tl_choice_index(&tl_op_type, name->text);
    if (index < 0 || index >= TL_WORLD_OP_COUNT || (self->player && !tl_ops[index].for_players))
        return false;
    *out = (tl_op)index;
    return true;
}

/* Reads `op`, `ref` and `key`, which every command may have, and notes the other keys. */
static bool read_common_fields(simple_reader *self, tl_command *out)
{
    bool has_op = false;
    EACH_MEMBER (member, self->command) {
        const tl_value *key = &member->key, *value = &member->value;
        bool is_valid = true;
        if (key->kind != TL_TEXT) {
            is_valid = false;
        } else if (is_key(key, "op") && !has_op) {
            is_valid = has_op = read_op(self, value, &out->op);
        } else if (is_key(key, "ref") && !out->ref) {
            is_valid = read_other_value(self, &tl_scalar_type, value, &out->ref);
        } else if (is_key(key, "key") && !out->key && !self->player) {
            is_valid = read_other_value(self, &tl_scalar_type, value, &out->key);
        } else {
            self->keys |= key_bit(key->text, key->size);
            self->unread++;
        }
        if (!is_valid)
            return false;
    }
    return has_op;
}

static bool read_command(simple_reader *self, tl_command *out)
{
    *out = (tl_command){0};
    if (!read_common_fields(self, out))
        return false;
    const tl_record *record = &tl_ops[out->op].record;
    /* A member that is left unread has an unknown or a repeated key. */
    if (!read_record(self, record, (char *)out) || self->unread > 0)
        return false;
    if (record->rule)
        record->rule(&self->path, self->command);
    return !has_fault(self);
}

bool tl_read_simple_command(tl_checker *checker, const tl_value *value, bool player,
                            tl_command *out)
{
    tl_faults *faults = checker->faults;
    uint32_t fault_count = checker->fault_count;
    checker->faults = NULL;
    checker->fault_count = QUIET;
    simple_reader self = {.path.checker = checker, .command = value, .player = player};
    bool is_simple = value && value->kind == TL_MAP && read_command(&self, out);
    checker->faults = faults;
    checker->fault_count = fault_count;
    return is_simple;
}
