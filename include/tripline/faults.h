/* Everything that is wrong with a world file, collected so that it can be shown at once. */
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
    bool warning;          /* the world loads all the same */
} tl_fault;

TL_API tl_faults *tl_faults_create(const tl_allocator *allocator); /* NULL for the C library's */
TL_API void tl_faults_destroy(tl_faults *faults);

/* In order of position and without repeats; NULL past the last. Valid until more are added. */
TL_API const tl_fault *tl_faults_at(tl_faults *faults, size_t index);

#ifdef __cplusplus
}
#endif

#endif
