/* Warns about undefined names in reactions: a placeholder such as $object that its reaction does
 * not provide, and an unknown Lua global. Both fail silently when the room runs, because a command
 * without an entity is skipped and an undefined global is nil. */
#include "level/loader.h"

typedef struct name_scope {
    const tl_value *room_vars;
    bool per_object; /* the graph being visited has `per`, so its roots have an object */
} name_scope;

static bool has_word(const char *words, const char *word, size_t size)
{
    size_t length;
    for (const char *listed; (listed = tl_split(&words, " ", &length));)
        if (length == size && memcmp(listed, word, size) == 0)
            return true;
    return false;
}

/* Returns the placeholders that the reaction under this key provides, or NULL for other keys. */
static const char *placeholders_under(const name_scope *scope, const tl_key_path *path)
{
    static const char *const placeholders[][2] = {
        {"on_collider_enter on_collider_stay on_collider_exit", "$self $object $collider"},
        {"on_enter on_stay on_exit on_activate", "$self $object"},
        {"on_empty on_deactivate on_enable", "$self"},
        {"on_interact on_focus on_unfocus reactions", "$self $object $target"}};
    if (!path->key)
        return NULL;
    if (strcmp(path->key, "roots") == 0)
        return scope->per_object ? "$self $object" : "";
    for (size_t i = 0; i < TL_COUNT(placeholders); i++)
        if (has_word(placeholders[i][0], path->key, strlen(path->key)))
            return placeholders[i][1];
    return NULL;
}

static void check_placeholder(const name_scope *scope, const tl_key_path *path,
                              const tl_value *name)
{
    const tl_key_path *reaction = path->parent;
    while (reaction && !placeholders_under(scope, reaction))
        reaction = reaction->parent;
    size_t size = strcspn(name->text, "/");
    if (!reaction || strcmp(name->text, "$world") == 0 ||
        has_word(placeholders_under(scope, reaction), name->text, size))
        return;
    tl_checker_warn(path->checker, name, "there is no %.*s in %s, so this command does nothing",
                    (int)size, name->text,
                    strcmp(reaction->key, "roots") == 0 ? "this graph" : reaction->key);
}

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *const globals[] = {
    "self",   "object", "collider", "target",   "event",  "world",    "time",    "tick",
    "since",  "entity", "inside",   "objects",  "count",  "distance", "command", "math",
    "string", "table",  "assert",   "error",    "ipairs", "next",     "pairs",   "pcall",
    "xpcall", "select", "tonumber", "tostring", "type"};

static void check_global(const name_scope *scope, tl_checker *checker, const tl_value *source,
                         const char *name)
{
    tl_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < TL_COUNT(globals); i++) {
        if (strcmp(name, globals[i]) == 0)
            return;
        tl_suggestion_consider(&suggestion, globals[i]);
    }
    if (tl_get(scope->room_vars, name))
        tl_checker_warn(checker, source, "%s is always nil; the room's var is world.%s", name,
                        name);
    else
        tl_checker_warn(checker, source, "%s is always nil%s", name,
                        suggestion.best
                            ? tl_did_you_mean(suggestion.best).text
                            : "; vars and tags are under world, object.vars, object.tags "
                              "and the like, and text goes in quotes");
}

static const char *skip_string(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* A valid expression without a function declares no variable, so each name in it is a field, a
 * table key or a global. The rare expressions with comments or long strings are skipped. */
static void check_expression(const name_scope *scope, tl_checker *checker, const tl_value *source)
{
    const char *at = source->text;
    if (strstr(at, "function") || strstr(at, "--") || strstr(at, "[[") || strstr(at, "[="))
        return;
    for (bool is_field = false; *(at += strspn(at, " \t\r\n"));) {
        size_t size = strspn(at, WORD_CHARACTERS);
        if (size == 0) {
            size_t dots = strspn(at, ".");
            is_field = dots == 1 || *at == ':';
            at = *at == '"' || *at == '\'' ? skip_string(at) : at + (dots ? dots : 1);
            continue;
        }
        const char *next = at + size + strspn(at + size, " \t\r\n");
        bool is_key = next[0] == '=' && next[1] != '=';
        char name[TL_MAX_NAME + 1] = "";
        if (!is_field && !is_key && *at > '9' && size < sizeof name &&
            !has_word("and or not nil true false", at, size))
            check_global(scope, checker, source, memcpy(name, at, size));
        is_field = false;
        at = next;
    }
}

static void check_names(void *context, const tl_key_path *path, const tl_type *type,
                        const tl_value *value)
{
    name_scope *scope = context;
    const tl_value *computed =
        path->lua_mode == TL_LUA_DEFERRED ? tl_inline_lua_source(value) : NULL;
    if (type->record == &tl_graph_keys)
        scope->per_object = tl_get(value, "per");
    else if (computed && computed->kind == TL_TEXT)
        check_expression(scope, path->checker, computed);
    else if (value->kind != TL_TEXT)
        return;
    else if (type->form == TL_FORM_LUA && type->lua == TL_LUA_EXPRESSION)
        check_expression(scope, path->checker, value);
    else if (type->form == TL_FORM_ENTITY && path->lua_mode == TL_LUA_DEFERRED &&
             value->text[0] == '$')
        check_placeholder(scope, path, value);
}

void tl_warn_about_undefined_names(tl_level_loader *loader, const tl_value *world)
{
    name_scope scope = {.room_vars = tl_get(world, "vars")};
    tl_visit_world(loader->checker, world, check_names, &scope);
}
