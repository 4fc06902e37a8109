/* The nearest valid spelling of a word. */
#include "base/base.h"

#include <string.h>

enum { LONGEST_WORD = 128, MOST_SLIPS = 3 };

static bool same_letter(char a, char b)
{
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Can `slips` insertions, deletions, changes or swaps of neighbours turn one into the other? With
 * so few slips allowed, trying each of them beats filling a table. */
static bool within(const char *a, const char *b, unsigned slips)
{
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strnlen(*a ? a : b, slips + 1) <= slips;
    if (slips == 0)
        return false;
    bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return (swapped && within(a + 2, b + 2, slips - 1)) || within(a + 1, b + 1, slips - 1) ||
           within(a + 1, b, slips - 1) || within(a, b + 1, slips - 1);
}

void tl_suggestion_consider(tl_suggestion *speller, const char *candidate)
{
    size_t size = strnlen(speller->word, LONGEST_WORD + 1);
    if (size > LONGEST_WORD)
        return;
    /* Any two short words are a few slips apart. */
    unsigned too_far = 1 + (size < 2 ? 0 : size < 5 ? 1 : size < 10 ? 2 : MOST_SLIPS);
    if (speller->best)
        too_far = speller->distance;
    for (; too_far > 0 && within(speller->word, candidate, too_far - 1); too_far--) {
        speller->best = candidate;
        speller->distance = too_far - 1;
    }
}
