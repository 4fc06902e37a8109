/* Warnings of names that stand for nothing where they are written. Both kinds fail in silence when
 * the room runs: a command aimed at nothing is skipped, and an undefined name is nil. */
#include "level/loader.h"
#include "schema/visit.h"

#include <string.h>

typedef struct proofreading {
    const tl_value *room_vars;
    bool per_object; /* the graph that is being visited has `per` */
} proofreading;

static bool has_word(const char *words, const char *word, size_t size)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == size && memcmp(words, word, size) == 0)
            return true;
    }
    return false;
}

/* The roles of the reaction under this key, or NULL if it holds none. */
static const char *roles_under(const proofreading *p, const tl_key_path *site)
{
    static const char *const roles[][2] = {
        {"on_collider_enter on_collider_stay on_collider_exit", "$self $object $collider"},
        {"on_enter on_stay on_exit on_activate", "$self $object"},
        {"on_empty on_deactivate on_enable", "$self"},
        {"on_interact on_focus on_unfocus reactions", "$self $object $target"}};
    if (!site->key)
        return NULL;
    if (strcmp(site->key, "roots") == 0)
        return p->per_object ? "$self $object" : "";
    for (size_t i = 0; i < TL_COUNT(roles); i++)
        if (has_word(roles[i][0], site->key, strlen(site->key)))
            return roles[i][1];
    return NULL;
}

static void check_role(const proofreading *p, const tl_key_path *site, const tl_value *name)
{
    const tl_key_path *reaction = site->parent;
    while (reaction && !roles_under(p, reaction))
        reaction = reaction->parent;
    size_t size = strcspn(name->text, "/");
    if (!reaction || strcmp(name->text, "$world") == 0 ||
        has_word(roles_under(p, reaction), name->text, size))
        return;
    tl_checker_warn(site->checker, name, "there is no %.*s in %s, so this command does nothing",
                    (int)size, name->text,
                    strcmp(reaction->key, "roots") == 0 ? "this graph" : reaction->key);
}

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *const globals[] = {
    "self",   "object", "collider", "target",   "event",  "world",    "time",    "tick",
    "since",  "entity", "inside",   "objects",  "count",  "distance", "command", "math",
    "string", "table",  "assert",   "error",    "ipairs", "next",     "pairs",   "pcall",
    "xpcall", "select", "tonumber", "tostring", "type"};

static void check_global(const proofreading *p, tl_checker *checker, const tl_value *source,
                         const char *name)
{
    tl_suggestion speller = {.word = name};
    for (size_t i = 0; i < TL_COUNT(globals); i++) {
        if (strcmp(name, globals[i]) == 0)
            return;
        tl_suggestion_consider(&speller, globals[i]);
    }
    if (tl_get(p->room_vars, name))
        tl_checker_warn(checker, source, "%s is always nil; the room's var is world.%s", name,
                        name);
    else
        tl_checker_warn(checker, source, "%s is always nil%s", name,
                        speller.best ? tl_did_you_mean(speller.best).text
                                     : "; vars and tags are under world, object.vars, object.tags "
                                       "and the like, and text goes in quotes");
}

static const char *past_string(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* An expression that compiles and has no function in it declares nothing, so each name is a field,
 * a key of a table, or a global. The rare ones with comments or long strings are passed over. */
static void check_expression(const proofreading *p, tl_checker *checker, const tl_value *source)
{
    const char *at = source->text;
    if (strstr(at, "function") || strstr(at, "--") || strstr(at, "[[") || strstr(at, "[="))
        return;
    for (bool is_field = false; *(at += strspn(at, " \t\r\n"));) {
        size_t size = strspn(at, WORD_CHARACTERS);
        if (size == 0) {
            size_t dots = strspn(at, ".");
            is_field = dots == 1 || *at == ':';
            at = *at == '"' || *at == '\'' ? past_string(at) : at + (dots ? dots : 1);
            continue;
        }
        const char *next = at + size + strspn(at + size, " \t\r\n");
        bool is_key = next[0] == '=' && next[1] != '=';
        char name[TL_MAX_NAME + 1] = "";
        if (!is_field && !is_key && *at > '9' && size < sizeof name &&
            !has_word("and or not nil true false", at, size))
            check_global(p, checker, source, memcpy(name, at, size));
        is_field = false;
        at = next;
    }
}

static void proofread(void *context, const tl_key_path *site, const tl_type *type,
                      const tl_value *value)
{
    proofreading *p = context;
    const tl_value *computed =
        site->lua_mode == TL_LUA_DEFERRED ? tl_inline_lua_source(value) : NULL;
    if (type->record == &tl_graph_keys)
        p->per_object = tl_get(value, "per");
    else if (computed && computed->kind == TL_TEXT)
        check_expression(p, site->checker, computed);
    else if (value->kind != TL_TEXT)
        return;
    else if (type->form == TL_FORM_LUA && type->lua == TL_LUA_EXPRESSION)
        check_expression(p, site->checker, value);
    else if (type->form == TL_FORM_ENTITY && site->lua_mode == TL_LUA_DEFERRED &&
             value->text[0] == '$')
        check_role(p, site, value);
}

void tl_warn_about_undefined_names(tl_level_loader *loading, const tl_value *world)
{
    proofreading p = {.room_vars = tl_get(world, "vars")};
    tl_key_path top = {.checker = loading->checker};
    tl_visit(&top, TL_RECORD(tl_world_keys), world, proofread, &p);
}
