#include "room/thread_pool.h"

#include "common/loop.h"
#include "common/memory.h"

enum { MAX_LANES = 8 }; /* past this, the serial part of a tick is most of it */

typedef void job_function(void *data, uint32_t lane);

typedef struct task {
    job_function *job;
    void *data;
    uint32_t lanes, begun, ended;
} task;

struct tl_thread_pool {
    uv_thread_t threads[MAX_LANES - 1];
    uint32_t thread_count;
    uv_mutex_t lock;
    uv_cond_t task_posted, task_ended;
    task *task; /* NULL while the crew is free */
    bool stopping;
};

/* Called with the lock held. False if there was no lane left to begin. */
static bool run_a_lane(tl_thread_pool *crew)
{
    task *current = crew->task;
    if (!current || current->begun == current->lanes)
        return false;
    uint32_t lane = current->begun++;
    uv_mutex_unlock(&crew->lock);
    current->job(current->data, lane);
    uv_mutex_lock(&crew->lock);
    if (++current->ended == current->lanes)
        uv_cond_signal(&crew->task_ended);
    return true;
}

static void help(void *context)
{
    tl_thread_pool *crew = context;
    uv_mutex_lock(&crew->lock);
    while (!crew->stopping)
        if (!run_a_lane(crew))
            uv_cond_wait(&crew->task_posted, &crew->lock);
    uv_mutex_unlock(&crew->lock);
}

/* The borrower takes lanes too, so it never waits for a thread that has not been scheduled. */
static void run(void *context, job_function *job, void *data, uint32_t lanes)
{
    tl_thread_pool *crew = context;
    uv_mutex_lock(&crew->lock);
    if (crew->task) {
        uv_mutex_unlock(&crew->lock);
        for (uint32_t lane = 0; lane < lanes; lane++)
            job(data, lane);
        return;
    }
    task own = {.job = job, .data = data, .lanes = lanes};
    crew->task = &own;
    uv_cond_broadcast(&crew->task_posted);
    while (own.ended < lanes)
        if (!run_a_lane(crew))
            uv_cond_wait(&crew->task_ended, &crew->lock);
    crew->task = NULL;
    uv_mutex_unlock(&crew->lock);
}

tl_thread_pool *tl_thread_pool_start(uint32_t threads)
{
    tl_thread_pool *crew = TL_NEW(tl_thread_pool, 1);
    crew->thread_count = (threads < MAX_LANES ? threads : MAX_LANES) - 1;
    tl_uv_require(uv_mutex_init(&crew->lock), "make a lock");
    tl_uv_require(uv_cond_init(&crew->task_posted), "make a condition variable");
    tl_uv_require(uv_cond_init(&crew->task_ended), "make a condition variable");
    for (uint32_t i = 0; i < crew->thread_count; i++)
        tl_uv_require(uv_thread_create(&crew->threads[i], help, crew), "start a thread");
    return crew;
}

void tl_thread_pool_stop(tl_thread_pool *crew)
{
    uv_mutex_lock(&crew->lock);
    crew->stopping = true;
    uv_cond_broadcast(&crew->task_posted);
    uv_mutex_unlock(&crew->lock);
    for (uint32_t i = 0; i < crew->thread_count; i++)
        uv_thread_join(&crew->threads[i]);
    uv_cond_destroy(&crew->task_posted);
    uv_cond_destroy(&crew->task_ended);
    uv_mutex_destroy(&crew->lock);
    free(crew);
}

tl_workers tl_thread_pool_workers(tl_thread_pool *crew)
{
    if (crew->thread_count == 0)
        return (tl_workers){0};
    return (tl_workers){.run = run, .context = crew, .lanes = crew->thread_count + 1};
}
