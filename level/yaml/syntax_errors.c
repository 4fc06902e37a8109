/* Translates libyaml's syntax errors into messages that help someone who is editing a level. */
#include "level/yaml/source.h"

typedef enum fault_location {
    AT_PROBLEM,
    AT_OPENING, /* where the unclosed quote, list or map starts */
    AT_BOTH
} fault_location;

static const struct translation {
    const char *problem;
    fault_location location;
    const char *cause;
} translations[] = {
    {"mapping values are not allowed", AT_PROBLEM,
     "unexpected \":\": check this line's indentation, and put text that holds \": \" in quotes"},
    {"block sequence entries are not allowed", AT_PROBLEM,
     "a list cannot start here: put \"- \" on a line of its own, or the text in quotes"},
    {"did not find expected key", AT_BOTH,
     "expected a key: put text that starts with a quote or bracket in quotes as a whole, or else "
     "indent this line like the map"},
    {"did not find expected '-'", AT_BOTH,
     "expected \"- \": put text that starts with a quote or bracket in quotes as a whole, or else "
     "indent this line like the list"},
    {"did not find expected ',' or '}'", AT_BOTH,
     "expected \",\" or the \"}\" that closes the map"},
    {"did not find expected ',' or ']'", AT_BOTH,
     "expected \",\" or the \"]\" that closes the list"},
    {"did not find expected node content", AT_PROBLEM,
     "expected a value: look for a doubled comma or an unclosed bracket"},
    {"did not find expected <document start>", AT_PROBLEM,
     "unexpected text after the document: check the brackets and indentation before this"},
    {"could not find expected ':'", AT_OPENING,
     "expected \"key: value\", with a space after \":\""},
    {"found unexpected ':'", AT_PROBLEM,
     "a \":\" needs a space after it, or its text needs quotes"},
    {"found unexpected end of stream", AT_OPENING, "this quote is never closed"},
    {"found unexpected document indicator", AT_OPENING, "this quote is never closed"},
    {"found unknown escape character", AT_PROBLEM,
     "unknown escape: between double quotes, write a backslash as \\\\"},
    {"found invalid Unicode character escape", AT_PROBLEM,
     "this escape is half of a surrogate pair, or no character: write the character itself"},
    {"found character that cannot start any token", AT_PROBLEM,
     "text that starts with this character must be in quotes"},
    {"did not find expected comment or line break", AT_OPENING,
     "text that starts with > or | must be in quotes, or go on the next line"},
    {"did not find expected alphabetic or numeric", AT_OPENING,
     "text that starts with * or & must be in quotes"},
};

static const char *line_text(const tl_yaml_source *source, size_t index)
{
    const char *line = (const char *)source->text.bytes, *end;
    while (index-- > 0 && (end = strchr(line, '\n')))
        line = end + 1;
    return line;
}

/* Looks for a mistake at the start of the line, such as a tab, of which libyaml reports only the
 * effects. If there is one, this moves `position` to it. */
static const char *cause_at_line_start(const tl_yaml_source *source, tl_yaml_position *position,
                                       const char *problem)
{
    const char *line = line_text(source, position->line - 1);
    size_t indent = strspn(line, " -");
    const char *cause = NULL;
    bool about_tab = strstr(problem, "tab character") || position->column == indent + 1;
    if (line[indent] == '\t' && about_tab)
        cause = "a tab is used for indentation, and YAML allows only spaces there";
    else if (strncmp(line + indent, TL_NO_BREAK_SPACE, 2) == 0)
        cause = TL_NO_BREAK_SPACE_CAUSE;
    else if (strncmp(line, "<<<<<<<", 7) == 0 || strncmp(line, "=======", 7) == 0)
        cause = "a merge conflict is left unresolved here";
    else if (strncmp(line, "```", 3) == 0)
        cause = "a Markdown code fence was copied along: remove this line";
    if (cause)
        position->column = (uint32_t)indent + 1;
    return cause;
}

static const struct translation *find_translation(const char *problem)
{
    for (size_t i = 0; i < TL_COUNT(translations); i++)
        if (tl_after_prefix(problem, translations[i].problem))
            return &translations[i];
    return NULL;
}

bool tl_yaml_syntax_fault(tl_yaml_source *source, const yaml_parser_t *parser)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return tl_yaml_out_of_memory(source);
    if (parser->error == YAML_READER_ERROR)
        return tl_yaml_fault(source, tl_yaml_byte_position(source, parser->problem_offset),
                             TL_ERR_MALFORMED, "control character U+%04X is not allowed: remove it",
                             (unsigned)parser->problem_value);

    const struct translation *translation = find_translation(parser->problem);
    tl_yaml_position opening = tl_yaml_mark_position(parser->context_mark);
    tl_yaml_position position = translation && translation->location == AT_OPENING
                                    ? opening
                                    : tl_yaml_mark_position(parser->problem_mark);
    const char *cause = cause_at_line_start(source, &position, parser->problem);
    if (cause)
        return tl_yaml_fault(source, position, TL_ERR_MALFORMED, "%s", cause);
    if (!translation)
        return tl_yaml_fault(source, position, TL_ERR_MALFORMED, "invalid %s: %s %s",
                             source->is_json ? "JSON" : "YAML", parser->problem,
                             parser->context ? parser->context : "here");
    bool in_brackets = strchr(translation->problem, ',') != NULL;
    if (translation->location == AT_BOTH)
        return tl_yaml_fault(
            source, position, TL_ERR_MALFORMED, "%s that starts at %u:%u%s", translation->cause,
            opening.line, opening.column,
            in_brackets && !source->is_json
                ? "; in there, text that holds a comma or bracket must be in quotes"
                : "");
    return tl_yaml_fault(source, position, TL_ERR_MALFORMED, "%s", translation->cause);
}
