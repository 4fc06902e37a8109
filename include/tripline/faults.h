/* A list of a world file's errors and warnings, so that all can be shown at once. A list belongs to
 * one thread at a time. */
#ifndef TRIPLINE_FAULTS_H
#define TRIPLINE_FAULTS_H

#include <tripline/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tl_faults tl_faults;

typedef struct tl_fault {
    const char *message;
    uint32_t line, column; /* from 1 */
    bool warning;          /* a warning does not stop the world from loading */
} tl_fault;

TL_API tl_faults *tl_faults_create(const tl_allocator *allocator); /* NULL for the C library's */
TL_API void tl_faults_destroy(tl_faults *faults);

/* Returns the faults in order of position, without duplicates, and NULL after the last. A pointer
 * is valid until more faults are added. */
TL_API const tl_fault *tl_faults_at(tl_faults *faults, size_t index);

#ifdef __cplusplus
}
#endif

#endif
