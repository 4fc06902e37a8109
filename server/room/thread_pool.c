#include "room/thread_pool.h"

#include "common/loop.h"
#include "common/memory.h"
#include "common/thread.h"

/* A job is split into lanes that run in parallel. Beyond this many, a tick's serial work
 * dominates. */
enum { MAX_LANES = 8 };

typedef void job_function(void *data, uint32_t lane);

typedef struct task {
    job_function *job;
    void *data;
    uint32_t lanes, lanes_started, lanes_finished;
} task;

struct tl_thread_pool {
    uv_thread_t threads[MAX_LANES - 1];
    uint32_t thread_count;
    uv_mutex_t lock;
    uv_cond_t task_posted, task_finished;
    task *task; /* NULL while the pool is idle */
    bool stopping;
};

/* Call it with the lock held. Returns false if there is no lane left to start. */
static bool run_next_lane(tl_thread_pool *pool)
{
    task *current = pool->task;
    if (!current || current->lanes_started == current->lanes)
        return false;
    uint32_t lane = current->lanes_started++;
    uv_mutex_unlock(&pool->lock);
    current->job(current->data, lane);
    uv_mutex_lock(&pool->lock);
    if (++current->lanes_finished == current->lanes)
        uv_cond_signal(&pool->task_finished);
    return true;
}

static void run_pool_thread(void *context)
{
    tl_thread_pool *pool = context;
    uv_mutex_lock(&pool->lock);
    while (!pool->stopping)
        if (!run_next_lane(pool))
            uv_cond_wait(&pool->task_posted, &pool->lock);
    uv_mutex_unlock(&pool->lock);
}

/* The calling thread runs lanes too, so it never waits for a thread that has not been scheduled. */
static void run_job(void *context, job_function *job, void *data, uint32_t lanes)
{
    tl_thread_pool *pool = context;
    uv_mutex_lock(&pool->lock);
    if (pool->task) {
        uv_mutex_unlock(&pool->lock);
        for (uint32_t lane = 0; lane < lanes; lane++)
            job(data, lane);
        return;
    }
    task posted = {.job = job, .data = data, .lanes = lanes};
    pool->task = &posted;
    uv_cond_broadcast(&pool->task_posted);
    while (posted.lanes_finished < lanes)
        if (!run_next_lane(pool))
            uv_cond_wait(&pool->task_finished, &pool->lock);
    pool->task = NULL;
    uv_mutex_unlock(&pool->lock);
}

tl_thread_pool *tl_thread_pool_start(uint32_t threads)
{
    tl_thread_pool *pool = TL_NEW(tl_thread_pool, 1);
    pool->thread_count = (threads < MAX_LANES ? threads : MAX_LANES) - 1;
    tl_mutex_init(&pool->lock);
    tl_uv_require(uv_cond_init(&pool->task_posted), "make a condition variable");
    tl_uv_require(uv_cond_init(&pool->task_finished), "make a condition variable");
    for (uint32_t i = 0; i < pool->thread_count; i++)
        tl_uv_require(uv_thread_create(&pool->threads[i], run_pool_thread, pool), "start a thread");
    return pool;
}

void tl_thread_pool_stop(tl_thread_pool *pool)
{
    uv_mutex_lock(&pool->lock);
    pool->stopping = true;
    uv_cond_broadcast(&pool->task_posted);
    uv_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    uv_cond_destroy(&pool->task_posted);
    uv_cond_destroy(&pool->task_finished);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

tl_workers tl_thread_pool_workers(tl_thread_pool *pool)
{
    if (pool->thread_count == 0)
        return (tl_workers){0};
    return (tl_workers){.run = run_job, .context = pool, .lanes = pool->thread_count + 1};
}
