/* Checks booleans, numbers and text against their types. */
#include "schema/check.h"

#include <math.h>
#include <stdio.h>

/* Returns a finite TL_INT or TL_FLOAT, or the invalid marker. */
static tl_value check_finite_number(const tl_key_path *path, const tl_value *value,
                                    const char *expected)
{
    tl_value typed = tl_parse_plain_scalar(value);
    if (typed.kind == TL_INT || (typed.kind == TL_FLOAT && isfinite(typed.number)))
        return typed;
    if (typed.kind == TL_FLOAT)
        return tl_report_mismatch(path, value, "a finite number");
    if (typed.kind == TL_PLAIN && tl_has_decimal_comma(typed.text))
        return tl_report_mismatch(path, value, "%s: a decimal takes a point, not a comma",
                                  expected);
    tl_value unquoted = *value;
    unquoted.kind = TL_PLAIN;
    bool quoted = value->kind == TL_TEXT &&
                  isfinite(tl_as_number((tl_value[]){tl_parse_plain_scalar(&unquoted)}, NAN));
    return tl_report_mismatch(path, value, "%s%s", expected, quoted ? ", without quotes" : "");
}

static tl_value check_number(const tl_key_path *path, const tl_type *type, const tl_value *value,
                             const char *expected)
{
    tl_value finite = check_finite_number(path, value, expected);
    if (tl_is_invalid(&finite))
        return finite;
    double number = tl_as_number(&finite, 0);
    if (type->min == type->max && number != type->min)
        return tl_report_mismatch(path, value, "%.10g", type->min);
    if (type->exclusive_min ? number <= type->min : number < type->min)
        return tl_report_mismatch(path, value, "%s %.10g",
                                  type->exclusive_min ? "above" : "at least", type->min);
    if (number > type->max)
        return tl_report_mismatch(path, value, "at most %.10g", type->max);
    if (type->form != TL_FORM_INT)
        return tl_float(number);
    if (number != (double)(int64_t)number)
        return tl_report_mismatch(path, value, "a whole number");
    return tl_int((int64_t)number);
}

static tl_value check_text_up_to(const tl_key_path *path, const tl_value *value,
                                 const char *expected, uint32_t limit)
{
    if (value->kind != TL_TEXT && value->kind != TL_PLAIN)
        return tl_report_mismatch(path, value, "%s", expected);
    if (value->size > limit)
        return tl_report_fault(path, value, TL_ERR_LIMIT, "has %u bytes, over the limit of %u",
                               value->size, limit);
    if (memchr(value->text, '\0', value->size))
        return tl_report_fault(path, value, TL_ERR_BAD_VALUE, "holds a NUL byte");
    if (!tl_utf8_valid(value->text, value->size))
        return tl_report_mismatch(path, value, "valid UTF-8");
    return (tl_value){.kind = TL_TEXT, .size = value->size, .text = value->text};
}

static tl_value check_text(const tl_key_path *path, const tl_value *value, const char *expected)
{
    return check_text_up_to(path, value, expected, TL_MAX_TEXT);
}

static tl_value check_name(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    tl_value text = check_text(path, value, "a name");
    if (tl_is_invalid(&text))
        return text;
    if (text.size == 0 || text.size > TL_MAX_NAME)
        return tl_report_mismatch(path, value, "a name of 1 to %d bytes", TL_MAX_NAME);
    if (type->meaning == TL_MEANS_NEW_ENTITY && text.text[0] == '$')
        return tl_report_mismatch(path, value, "a name that does not start with $");
    return text;
}

static tl_value check_entity(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    static const char *const placeholders[] = {"$self", "$object", "$collider", "$target"};
    const char *text = tl_as_text(value);
    if (!text || text[0] != '$' || strcmp(text, "$world") == 0)
        return check_name(path, type, value);
    char head[16] = "";
    size_t size = strcspn(text, "/");
    memcpy(head, text, size < sizeof head ? size : sizeof head - 1);
    tl_suggestion suggestion = {.word = head};
    for (size_t i = 0; i < TL_COUNT(placeholders); i++) {
        if (strcmp(head, placeholders[i]) == 0)
            return check_name(path, type, value);
        tl_suggestion_consider(&suggestion, placeholders[i]);
    }
    if (text[size] == '\0')
        tl_suggestion_consider(&suggestion, "$world");
    return tl_report_mismatch(path, value, "a name, $self, $object, $collider, $target or $world%s",
                              tl_did_you_mean(suggestion.best).text);
}

static tl_value check_lua(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    tl_checker *checker = path->checker;
    tl_value text = check_text(path, value, "Lua, as text");
    if (tl_is_invalid(&text) || !checker->compile)
        return text;
    tl_error err = {""};
    tl_status status = checker->compile(checker->context, text.text, type->lua, &err);
    if (status == TL_OK)
        return text;
    bool like_c = strstr(err.message, "near '!'") || strstr(err.message, "near '&'") ||
                  strstr(err.message, "near '|'");
    return tl_report_fault(path, value, status, "does not compile: %s%s", err.message,
                           like_c ? "; Lua writes != ! && || as ~= not and or" : "");
}

static tl_value check_choice(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    enum { MAX_LISTED = 8 };
    const char *word = tl_as_text(value);
    if (tl_choice_index(type, word) >= 0)
        return check_text(path, value, "text");
    int first = (int)type->min, last = (int)type->max;
    char list[128] = "";
    tl_suggestion suggestion = {.word = word ? word : ""};
    for (int i = first; i <= last; i++) {
        size_t used = strlen(list);
        if (i - first < MAX_LISTED)
            (void)snprintf(list + used, sizeof list - used, "%s%s",
                           i == first  ? ""
                           : i == last ? " or "
                                       : ", ",
                           tl_choice_name(type, i));
        tl_suggestion_consider(&suggestion, tl_choice_name(type, i));
    }
    return tl_report_mismatch(path, value, "%s%s%s", list,
                              last - first < MAX_LISTED ? "" : " or the like",
                              tl_did_you_mean(suggestion.best).text);
}

/* Any text is true in a Lua condition, so a var that was meant to be false would count as true. */
static void warn_if_like_a_boolean(const tl_key_path *path, const tl_value *plain)
{
    static const char *const words[] = {"True", "TRUE", "False", "FALSE", "yes", "Yes", "no", "No"};
    for (size_t i = 0; i < TL_COUNT(words); i++)
        if (strcmp(plain->text, words[i]) == 0)
            tl_checker_warn(path->checker, plain,
                            "%s is read as text: write true or false, or put it in quotes",
                            words[i]);
}

/* Checks a field that takes any scalar, so the spelling of a plain scalar decides its type. 007
 * stays text, because as a number it would lose digits. */
static tl_value check_untyped(const tl_key_path *path, const tl_value *value)
{
    static const char expected[] = "a number, text, true or false";
    tl_value typed = tl_parse_plain_scalar(value);
    if (value->kind == TL_PLAIN) {
        if (tl_is_null(value))
            return tl_report_mismatch(path, value, expected);
        if (tl_has_decimal_comma(value->text))
            return tl_report_mismatch(path, value,
                                      "in quotes if it is text, or have a point for its comma");
        if (value->text[0] == '0' && value->text[1] >= '0' && value->text[1] <= '9')
            typed = *value;
        warn_if_like_a_boolean(path, value);
    }
    if (typed.kind == TL_INT || typed.kind == TL_FLOAT)
        return check_finite_number(path, value, expected);
    return typed.kind == TL_BOOL ? typed : check_text(path, value, expected);
}

tl_value tl_check_scalar(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    if (type->form == TL_FORM_BOOL || type->form == TL_FORM_PERIOD) {
        tl_value typed = tl_parse_plain_scalar(value);
        if (typed.kind == TL_BOOL)
            return typed;
    }
    switch (type->form) {
    case TL_FORM_BOOL:
        return tl_report_mismatch(path, value, "true or false");
    case TL_FORM_INT:
        return check_number(path, type, value, "a whole number");
    case TL_FORM_PERIOD:
        return check_number(path, type, value, "true, false or seconds");
    case TL_FORM_TEXT:
        return check_text_up_to(path, value, "text",
                                type->max > 0 ? (uint32_t)type->max : TL_MAX_TEXT);
    case TL_FORM_NAME:
        if (type->or_true && value->kind != TL_TEXT && value->kind != TL_PLAIN)
            return tl_report_mismatch(path, value, "true, false or a name");
        if (type->or_true && value->kind == TL_PLAIN)
            warn_if_like_a_boolean(path, value);
        return check_name(path, type, value);
    case TL_FORM_ENTITY:
        return check_entity(path, type, value);
    case TL_FORM_LUA:
        return check_lua(path, type, value);
    case TL_FORM_CHOICE:
        return check_choice(path, type, value);
    case TL_FORM_INT_OR_FLOAT:
        return check_finite_number(path, value, "a number");
    case TL_FORM_SCALAR:
        return check_untyped(path, value);
    default:
        return check_number(path, type, value, type->or_false ? "a number or false" : "a number");
    }
}
