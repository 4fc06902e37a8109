/* A simple tl_workers for tests, which starts a new thread for each part of each job. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { LANES = 4 };

typedef struct lent_thread {
    void (*job)(void *data, uint32_t lane);
    void *data;
    uint32_t lane;
    pthread_t thread;
} lent_thread;

static inline void *run_lent(void *context)
{
    const lent_thread *lent = context;
    lent->job(lent->data, lent->lane);
    return NULL;
}

static inline void run_on_threads(void *context, void (*job)(void *data, uint32_t lane), void *data,
                                  uint32_t count)
{
    (void)context;
    lent_thread lent[LANES];
    for (uint32_t i = 0; i < count; i++) {
        lent[i] = (lent_thread){job, data, .lane = i};
        if (pthread_create(&lent[i].thread, NULL, run_lent, &lent[i]) != 0)
            abort();
    }
    for (uint32_t i = 0; i < count; i++)
        pthread_join(lent[i].thread, NULL);
}
