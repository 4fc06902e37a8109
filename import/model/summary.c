/* Prints the summary of what was imported and what was skipped. */
#include "import/model/objects.h"

#include <inttypes.h>

enum { MAX_LISTED_LABELS = 100 }; /* for each reason */

typedef struct skipped_label {
    const char *label;
    uint32_t count;
} skipped_label;

typedef struct skip_reason {
    const char *reason;
    tl_ordered_map labels; /* of skipped_label */
} skip_reason;

void tl_import_skip(tl_import_ctx *ctx, const char *reason, const char *label, int64_t number)
{
    skip_reason *group = tl_ordered_map_get_or_add(ctx, &ctx->skipped, reason, sizeof *group);
    group->reason = reason;
    if (!label[0])
        label = tl_arena_printf(ctx->arena, "#%" PRId64, number);
    skipped_label *entry = tl_ordered_map_get_or_add(ctx, &group->labels, label, sizeof *entry);
    entry->label = label;
    entry->count++;
}

static void print_skipped(const tl_import_ctx *ctx, const skip_reason *group)
{
    FILE *report = ctx->def->report;
    (void)fprintf(report, "%s: skipped %s:", ctx->def->source_path, group->reason);
    for (uint32_t i = 0; i < group->labels.values.count && i < MAX_LISTED_LABELS; i++) {
        const skipped_label *entry = group->labels.values.items[i];
        (void)fprintf(report, "%s %s", i ? "," : "", tl_quote(entry->label).text);
        if (entry->count > 1)
            (void)fprintf(report, " (%u)", entry->count);
    }
    if (group->labels.values.count > MAX_LISTED_LABELS)
        (void)fprintf(report, " and %u more", group->labels.values.count - MAX_LISTED_LABELS);
    (void)fputc('\n', report);
}

void tl_import_print_summary(tl_import_ctx *ctx)
{
    static const struct {
        const char *key, *noun;
    } kinds[] = {{"trigger", "trigger"},         {"interactable", "interactable"},
                 {"controller", "controller"},   {"solid", "solid"},
                 {"spawn_point", "spawn point"}, {"motion", "motion"}};
    uint32_t counts[TL_COUNT(kinds)] = {0};
    EACH_OBJECT (object, ctx)
        for (size_t i = 0; i < TL_COUNT(kinds); i++)
            counts[i] += tl_get(&object->entity, kinds[i].key) != NULL;
    for (uint32_t i = 0; i < ctx->skipped.values.count; i++)
        print_skipped(ctx, ctx->skipped.values.items[i]);

    const char *text = tl_arena_printf(ctx->arena, "%u entit%s", ctx->object_count,
                                       ctx->object_count == 1 ? "y" : "ies");
    for (size_t i = 0, listed = 0; i < TL_COUNT(kinds); i++)
        if (counts[i] > 0)
            text = tl_arena_printf(ctx->arena, "%s%s %u %s%s", text, listed++ ? "," : ", with",
                                   counts[i], kinds[i].noun, counts[i] == 1 ? "" : "s");
    tl_import_print(ctx, NULL, "imported ", text);
}
