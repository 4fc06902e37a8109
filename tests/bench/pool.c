#include "bench/pool.h"

#include "bench/scene.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct bench_helper {
    struct bench_pool *pool;
    uint32_t lane;
    pthread_t thread;
} bench_helper;

/* All threads meet before and after each job. */
typedef struct bench_pool {
    pthread_barrier_t meeting;
    void (*job)(void *data, uint32_t lane); /* NULL tells the helpers to end */
    void *data;
    uint32_t job_lanes, threads;
    bench_helper helpers[];
} bench_pool;

static void take_share(bench_pool *pool, uint32_t first_lane)
{
    for (uint32_t lane = first_lane; lane < pool->job_lanes; lane += pool->threads)
        pool->job(pool->data, lane);
    pthread_barrier_wait(&pool->meeting);
}

static void *help(void *context)
{
    const bench_helper *helper = context;
    for (;;) {
        pthread_barrier_wait(&helper->pool->meeting);
        if (!helper->pool->job)
            return NULL;
        take_share(helper->pool, helper->lane);
    }
}

static void run(void *context, void (*job)(void *data, uint32_t lane), void *data, uint32_t lanes)
{
    bench_pool *pool = context;
    pool->job = job;
    pool->data = data;
    pool->job_lanes = lanes;
    pthread_barrier_wait(&pool->meeting);
    take_share(pool, 0);
}

tl_workers bench_pool_create(uint32_t lanes)
{
    bench_pool *pool = bench_alloc(1, sizeof *pool + lanes * sizeof(bench_helper));
    pool->threads = lanes;
    int error = pthread_barrier_init(&pool->meeting, NULL, lanes);
    for (uint32_t lane = 1; lane < lanes && !error; lane++) {
        bench_helper *helper = &pool->helpers[lane];
        *helper = (bench_helper){.pool = pool, .lane = lane};
        error = pthread_create(&helper->thread, NULL, help, helper);
    }
    if (error)
        bench_fail("starting threads", strerror(error));
    return (tl_workers){run, pool, lanes};
}

void bench_pool_destroy(tl_workers workers)
{
    bench_pool *pool = workers.context;
    pool->job = NULL;
    pthread_barrier_wait(&pool->meeting);
    for (uint32_t lane = 1; lane < pool->threads; lane++)
        pthread_join(pool->helpers[lane].thread, NULL);
    pthread_barrier_destroy(&pool->meeting);
    free(pool);
}
