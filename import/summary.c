/* What was imported, and what was skipped. */
#include "import/things.h"

#include <inttypes.h>

enum { MOST_NAMED = 100 }; /* for one reason */

typedef struct namesakes {
    const char *label;
    uint32_t count;
} namesakes;

typedef struct omission {
    const char *reason;
    tl_register labels; /* of namesakes */
} omission;

void tl_skip(tl_job *job, const char *reason, const char *label, int64_t number)
{
    omission *kind = tl_register_find(&job->skipped, reason);
    if (!kind) {
        kind = TL_JOB_NEW(job, omission, 1);
        kind->reason = reason;
        tl_register_set(job, &job->skipped, reason, kind);
    }
    if (!label[0])
        label = tl_job_format(job, "#%" PRId64, number);
    namesakes *same = tl_register_find(&kind->labels, label);
    if (!same) {
        same = TL_JOB_NEW(job, namesakes, 1);
        same->label = label;
        tl_register_set(job, &kind->labels, label, same);
    }
    same->count++;
}

static void print_omission(const tl_job *job, const omission *kind)
{
    FILE *report = job->def->report;
    (void)fprintf(report, "%s: skipped %s:", job->def->level, kind->reason);
    for (uint32_t i = 0; i < kind->labels.values.count && i < MOST_NAMED; i++) {
        const namesakes *same = kind->labels.values.items[i];
        (void)fprintf(report, "%s %s", i ? "," : "", tl_quote(same->label).text);
        if (same->count > 1)
            (void)fprintf(report, " (%u)", same->count);
    }
    if (kind->labels.values.count > MOST_NAMED)
        (void)fprintf(report, " and %u more", kind->labels.values.count - MOST_NAMED);
    (void)fputc('\n', report);
}

void tl_print_summary(tl_job *job)
{
    static const char *const components[] = {"trigger", "interactable", "controller", "solid"};
    uint32_t counts[TL_COUNT(components)] = {0};
    EACH_THING (thing, job) {
        for (size_t i = 0; i < TL_COUNT(components); i++)
            counts[i] += tl_get(&thing->entity, components[i]) != NULL;
        counts[TL_COUNT(components) - 1] += thing->role == TL_THING_SOLID;
    }
    for (uint32_t i = 0; i < job->skipped.values.count; i++)
        print_omission(job, job->skipped.values.items[i]);

    const char *text =
        tl_job_format(job, "%u entit%s", job->thing_count, job->thing_count == 1 ? "y" : "ies");
    for (size_t i = 0, listed = 0; i < TL_COUNT(components); i++)
        if (counts[i] > 0)
            text = tl_job_format(job, "%s%s %u %s%s", text, listed++ ? "," : ", with", counts[i],
                                 components[i], counts[i] == 1 ? "" : "s");
    tl_job_print(job, NULL, "imported ", text);
}
