/* The thread that replaces a closed connection and checks that the streams still exist. */
#include "nats/client.h"

#include "common/log.h"

#define INTERVAL (TL_SECOND / 2)

/* If NATS does not answer, the last result stands. Rooms can run without the event stream. */
static void update_missing_stream(tl_nats *nats)
{
    const char *missing = NULL;
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT && !missing; stream++) {
        if (stream == TL_STREAM_EVENTS)
            continue;
        jsStreamInfo *info;
        jsErrCode code;
        natsStatus status = tl_nats_stream_info(nats, stream, NULL, &info, &code);
        jsStreamInfo_Destroy(info);
        if (code == JSStreamNotFoundErr)
            missing = nats->streams[stream];
        else if (status != NATS_OK)
            return;
    }
    if (missing && !nats->missing)
        tl_log(TL_LOG_ERROR,
               "stream %s has vanished from NATS. This node does not create it again, and its "
               "rooms pause. Give NATS its data back, or stop the nodes and use `tripline restore`",
               missing);
    nats->failures += missing != NULL; /* so that a stream that returns is verified */
    nats->missing = missing;
}

void tl_nats_monitor_run(void *context)
{
    tl_nats *nats = context;
    for (uint64_t seen = 0; !nats->monitor.stopping;) {
        tl_nats_reconnect(nats);
        uint64_t failures = nats->failures;
        if (nats->id && failures != seen) {
            seen = failures;
            update_missing_stream(nats);
        }
        if (!nats->monitor.stopping)
            tl_nats_verify_id(nats, NULL);
        uv_mutex_lock(&nats->monitor.lock);
        tl_thread_wait(&nats->monitor, INTERVAL);
        uv_mutex_unlock(&nats->monitor.lock);
    }
}
