/* The thread that replaces a closed connection and checks that the streams still exist. */
#include "nats/client.h"

#include "common/log.h"
#include "common/loop.h"

#define INTERVAL (TL_SECOND / 2)

enum { POLL_MS = 20 };

/* If NATS does not answer, the last result stands. Rooms can run without the event stream. */
static void check_for_missing_streams(tl_nats *nats)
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

static void run(void *context)
{
    tl_nats *nats = context;
    for (uint64_t due = 0, seen = 0; nats->has_monitor; uv_sleep(POLL_MS)) {
        if (tl_now() < due)
            continue;
        tl_nats_reconnect(nats);
        uint64_t failures = nats->failures;
        if (nats->id && failures != seen) {
            seen = failures;
            check_for_missing_streams(nats);
        }
        if (nats->has_monitor)
            tl_nats_verify(nats, NULL);
        due = tl_now() + INTERVAL;
    }
}

void tl_nats_start_monitor(tl_nats *nats)
{
    nats->has_monitor = true;
    tl_uv_require(uv_thread_create(&nats->monitor, run, nats), "start a thread");
}

void tl_nats_stop_monitor(tl_nats *nats)
{
    if (!nats->has_monitor)
        return;
    nats->has_monitor = false;
    uv_thread_join(&nats->monitor);
}
