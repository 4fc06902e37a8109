/* Finds the valid name that is closest to a misspelt word, by edit distance and ignoring case. */
#include "base/base.h"

enum { LONGEST_WORD = 128, MAX_EDITS = 3 };

static bool same_letter(char a, char b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Returns whether at most `edits` insertions, deletions, substitutions or swaps of neighbours turn
 * `a` into `b`. With so few edits allowed, recursion is faster than the usual table. */
static bool is_within_edits(const char *a, const char *b, unsigned edits)
{
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strnlen(*a ? a : b, edits + 1) <= edits;
    if (edits == 0)
        return false;
    bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return (swapped && is_within_edits(a + 2, b + 2, edits - 1)) ||
           is_within_edits(a + 1, b + 1, edits - 1) || is_within_edits(a + 1, b, edits - 1) ||
           is_within_edits(a, b + 1, edits - 1);
}

void tl_suggestion_consider(tl_suggestion *suggestion, const char *candidate)
{
    size_t size = strnlen(suggestion->word, LONGEST_WORD + 1);
    if (size > LONGEST_WORD)
        return;
    /* Any two short words are only a few edits apart, so a shorter word allows fewer edits. */
    unsigned too_far = 1 + (size < 2 ? 0 : size < 5 ? 1 : size < 10 ? 2 : MAX_EDITS);
    if (suggestion->best)
        too_far = suggestion->distance;
    for (; too_far > 0 && is_within_edits(suggestion->word, candidate, too_far - 1); too_far--) {
        suggestion->best = candidate;
        suggestion->distance = too_far - 1;
    }
}
