#include "cli/reloader.h"

#include "cluster/cluster.h"
#include "common/log.h"

/* Unlike inotify, polling sees a file that is replaced, symlinked or mounted into a container. A
 * half-written file may be a valid world, so it is read only after it stops changing. */
enum { POLL_MS = 200, SETTLE_MS = 500 };

struct tl_reloader {
    tl_frontend *frontend;
    const tl_config *config;
    uv_fs_poll_t poll;
    uv_timer_t settle_timer;
    tl_loaded_level current;
    bool busy, stopped;
    bool is_pending;   /* another reload is due */
    bool is_requested; /* by SIGHUP, so its outcome is logged even if nothing has changed */

    /* Only the job uses these while it runs. */
    uv_work_t job;
    tl_loaded_level next;
    tl_revision *revision;
    uint64_t world_hash;
    char *report; /* a line for each fault and warning */
    bool is_valid, reports_no_change;
};

static void begin_if_pending(tl_reloader *self);

static void discard_next(tl_reloader *self)
{
    tl_revision_destroy(self->revision);
    tl_loaded_level_release(&self->next);
    free(self->report);
    self->revision = NULL;
    self->report = NULL;
    self->busy = false;
}

static void on_reloaded(void *context)
{
    tl_reloader *self = context;
    tl_revision_counts counts = tl_revision_count(self->revision);
    tl_loaded_level old = self->current;
    self->current = self->next;
    self->next = old;
    discard_next(self);
    tl_log(TL_LOG_INFO, "reloaded %s: " TL_REVISION_COUNTS_FORMAT, self->config->world_path,
           counts.added, counts.changed, counts.removed);
    begin_if_pending(self);
}

static void read_file(uv_work_t *job)
{
    tl_reloader *self = job->data;
    tl_revision_def def = {.before = self->current.value, .limits = &self->config->limits};
    size_t size;
    tl_world_source file = {self->config->world_path,
                            .report = tl_must_alloc(open_memstream(&self->report, &size))};
    self->is_valid = tl_load_revision(file, def, &self->next, &self->revision);
    (void)fclose(file.report);
    tl_log_lines(self->is_valid ? TL_LOG_WARNING : TL_LOG_ERROR, tl_must_alloc(self->report));
    if (self->revision && self->config->nats)
        self->world_hash = tl_world_file_hash(self->next.value);
}

static void on_read(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    tl_reloader *self = job->data;
    if (self->stopped)
        return;
    tl_frontend_set_world_faults(self->frontend, self->is_valid ? NULL : tl_strdup(self->report));
    if (self->revision) {
        tl_frontend_reload(self->frontend,
                           (tl_reload_message){self->next.value, self->next.world_template,
                                               self->revision, self->world_hash},
                           on_reloaded, self);
        return;
    }
    if (!self->is_valid)
        tl_log(TL_LOG_ERROR, "not reloading %s; the old world runs on", self->config->world_path);
    else if (self->reports_no_change)
        tl_log(TL_LOG_INFO, "nothing has changed in %s", self->config->world_path);
    discard_next(self);
    begin_if_pending(self);
}

static void begin_if_pending(tl_reloader *self)
{
    if (!self->is_pending || self->busy || self->stopped)
        return;
    self->busy = true;
    self->reports_no_change = self->is_requested;
    self->is_pending = self->is_requested = false;
    uv_queue_work(self->settle_timer.loop, &self->job, read_file, on_read);
}

void tl_reloader_request(tl_reloader *self)
{
    self->is_pending = self->is_requested = true;
    begin_if_pending(self);
}

static void on_settled(uv_timer_t *timer)
{
    tl_reloader *self = timer->data;
    self->is_pending = true;
    begin_if_pending(self);
}

static void on_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before, const uv_stat_t *now)
{
    (void)status, (void)before, (void)now;
    tl_reloader *self = poll->data;
    uv_timer_start(&self->settle_timer, on_settled, SETTLE_MS, 0);
}

tl_reloader *tl_reloader_start(uv_loop_t *loop, tl_frontend *frontend, const tl_config *config,
                               tl_loaded_level level)
{
    tl_reloader *self = TL_NEW(tl_reloader, 1);
    *self = (tl_reloader){frontend, config, .current = level};
    uv_fs_poll_init(loop, &self->poll);
    uv_timer_init(loop, &self->settle_timer);
    self->poll.data = self->settle_timer.data = self->job.data = self;
    if (config->watch) {
        uv_fs_poll_start(&self->poll, on_change, config->world_path, POLL_MS);
        on_change(&self->poll, 0, NULL, NULL); /* it may have changed since it was loaded */
    }
    return self;
}

void tl_reloader_stop(tl_reloader *self)
{
    self->stopped = true;
    uv_fs_poll_stop(&self->poll);
    uv_timer_stop(&self->settle_timer);
}

void tl_reloader_destroy(tl_reloader *self)
{
    discard_next(self);
    tl_loaded_level_release(&self->current);
    free(self);
}
