/* A thread pool like a game's job system. An idle worker spins for a moment before it sleeps,
 * because waking it takes longer than a small job. */
#include "bench/pool.h"

#include "bench/scene.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SPIN_SECONDS 0.0005

typedef struct bench_worker {
    struct bench_pool *pool;
    uint32_t lane;
    pthread_t thread;
    sem_t start;
} bench_worker;

typedef struct bench_pool {
    sem_t done;
    void (*job)(void *data, uint32_t lane); /* NULL tells the workers to end */
    void *data;
    uint32_t job_count, threads;
    bench_worker workers[];
} bench_pool;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void await(sem_t *signal)
{
    for (double until = seconds_now() + SPIN_SECONDS; seconds_now() < until;)
        if (sem_trywait(signal) == 0)
            return;
    while (sem_wait(signal) != 0)
        continue;
}

static void run_share(bench_pool *pool, uint32_t first_lane)
{
    for (uint32_t lane = first_lane; lane < pool->job_count; lane += pool->threads)
        pool->job(pool->data, lane);
}

static void *run_worker(void *context)
{
    bench_worker *worker = context;
    for (await(&worker->start); worker->pool->job; await(&worker->start)) {
        run_share(worker->pool, worker->lane);
        sem_post(&worker->pool->done);
    }
    return NULL;
}

static void run(void *context, void (*job)(void *data, uint32_t lane), void *data, uint32_t lanes)
{
    bench_pool *pool = context;
    pool->job = job;
    pool->data = data;
    pool->job_count = lanes;
    for (uint32_t lane = 1; lane < pool->threads; lane++)
        sem_post(&pool->workers[lane].start);
    run_share(pool, 0);
    for (uint32_t lane = 1; lane < pool->threads; lane++)
        await(&pool->done);
}

tl_workers bench_pool_create(uint32_t lanes)
{
    bench_pool *pool = bench_alloc(1, sizeof *pool + lanes * sizeof(bench_worker));
    pool->threads = lanes;
    sem_init(&pool->done, 0, 0);
    for (uint32_t lane = 1; lane < lanes; lane++) {
        bench_worker *worker = &pool->workers[lane];
        *worker = (bench_worker){.pool = pool, .lane = lane};
        sem_init(&worker->start, 0, 0);
        int error = pthread_create(&worker->thread, NULL, run_worker, worker);
        if (error)
            bench_fail("starting threads", strerror(error));
    }
    return (tl_workers){run, pool, lanes};
}

void bench_pool_destroy(tl_workers workers)
{
    bench_pool *pool = workers.context;
    pool->job = NULL;
    for (uint32_t lane = 1; lane < pool->threads; lane++) {
        sem_post(&pool->workers[lane].start);
        pthread_join(pool->workers[lane].thread, NULL);
        sem_destroy(&pool->workers[lane].start);
    }
    sem_destroy(&pool->done);
    free(pool);
}
