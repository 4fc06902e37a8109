#include "room/worker_internal.h"

#include "common/loop.h"

static void before_sleep(uv_prepare_t *handle)
{
    tl_room_worker *worker = handle->data;
    worker->inbox_deadline = 0;
    tl_room_worker_flush_output(worker);
}

static void run_thread(void *data)
{
    tl_room_worker *worker = data;
    uv_run(&worker->own_loop, UV_RUN_DEFAULT);
}

static void use_storage(tl_room_worker *worker, tl_storage *storage, uv_loop_t *loop)
{
    worker->context.level_blob = tl_level_blob_encode(worker->context.world_def.level);
    worker->commit_queue = tl_commit_queue_start(storage, &worker->context, loop);
    worker->opener = (tl_room_opener){worker->commit_queue, loop, tl_room_worker_handle_message,
                                      .handler_data = worker};
}

static void open_first_room(tl_room_worker *worker, const tl_room_worker_def *def)
{
    tl_room *room = tl_room_worker_ensure_room(worker, 0, def->first_room);
    tl_error err; /* a failure has been logged, and the first hello will try again */
    if (worker->commit_queue)
        tl_room_open_recovered(room, worker->commit_queue, &def->services.storage->first_room,
                               def->first_world, &err);
    else
        tl_room_start_incarnation(room, def->first_world);
    tl_room_worker_wake_room(worker, room);
}

tl_room_worker *tl_room_worker_start(const tl_room_worker_def *def)
{
    const tl_room_services *services = &def->services;
    tl_room_worker *worker = TL_NEW(tl_room_worker, 1);
    *worker = (tl_room_worker){.access = services->access,
                               .room_gauges = def->room_gauges,
                               .has_own_thread = services->config->threads > 1,
                               .tick_timer_due = UINT64_MAX,
                               .overrun_warnings.per_second = 1};
    tl_worker_context_init(&worker->context, services->config, services->world_def,
                           &worker->outbox);
    worker->context.webhook = services->webhook;

    uv_loop_t *loop = worker->has_own_thread ? &worker->own_loop : def->frontend_loop;
    if (worker->has_own_thread)
        tl_uv_require(uv_loop_init(loop), "make an event loop");
    tl_mailbox_open(&worker->inbox, loop, tl_room_worker_handle_message, worker);
    worker->inbox.prefetch = tl_room_worker_prefetch;
    tl_mailbox_open(&worker->outbox, def->frontend_loop, def->frontend_handler, def->frontend);
    uv_timer_init(loop, &worker->tick_timer);
    uv_timer_init(loop, &worker->wake_timer);
    uv_prepare_init(loop, &worker->before_sleep);
    worker->tick_timer.data = worker->wake_timer.data = worker->before_sleep.data = worker;
    uv_prepare_start(&worker->before_sleep, before_sleep);

    if (services->storage)
        use_storage(worker, services->storage, loop);
    if (def->first_world)
        open_first_room(worker, def);
    if (worker->has_own_thread)
        tl_uv_require(uv_thread_create(&worker->thread, run_thread, worker), "start a thread");
    return worker;
}

tl_mailbox *tl_room_worker_inbox(tl_room_worker *worker)
{
    return &worker->inbox;
}

const tl_worker_gauges *tl_room_worker_gauges(const tl_room_worker *worker)
{
    return &worker->context.gauges;
}

void tl_room_worker_join_thread(tl_room_worker *worker)
{
    if (worker->has_own_thread) {
        uv_thread_join(&worker->thread);
        tl_loop_close(&worker->own_loop);
    }
}

void tl_room_worker_destroy(tl_room_worker *worker)
{
    for (size_t i = 0; i < worker->rooms.capacity; i++)
        if (worker->rooms.items[i])
            tl_room_destroy(worker->rooms.items[i]);
    tl_commit_queue_destroy(worker->commit_queue);
    tl_worker_context_release(&worker->context);
    tl_mailbox_release(&worker->inbox);
    tl_mailbox_release(&worker->outbox);
    free(worker->opener.slots.items);
    free(worker->rooms.items);
    free(worker->awake_rooms.items);
    free(worker);
}
