#include "common/stall_detector.h"

/* The packets that an outage has held up arrive within this time after it ends. */
enum { RECOVERY_MS = 2000 };

void tl_stall_detector_start(tl_stall_detector *detector, uint64_t now)
{
    for (uint64_t i = 1; i <= TL_STALL_SAMPLES_PER_SECOND; i++)
        tl_stall_detector_sample(detector,
                                 now - TL_SECOND + i * TL_SECOND / TL_STALL_SAMPLES_PER_SECOND);
}

void tl_stall_detector_sample(tl_stall_detector *detector, uint64_t now)
{
    detector->samples[detector->oldest] = now;
    detector->oldest = (detector->oldest + 1) % TL_STALL_SAMPLES_PER_SECOND;
    detector->stamp =
        (uint32_t)((detector->samples[detector->oldest] + TL_SECOND) / TL_MILLISECOND);
}

uint64_t tl_receive_stamp_to_time(uint32_t stamp, uint64_t now)
{
    uint32_t age_ms = (uint32_t)(now / TL_MILLISECOND) - stamp;
    return age_ms > INT32_MAX ? now : now - age_ms * TL_MILLISECOND;
}

uint32_t tl_outage_detector_stamp(const tl_outage_detector *detector, uint32_t stamp,
                                  double max_seconds)
{
    if (!detector->ended || detector->last_traffic - detector->ended > RECOVERY_MS)
        return stamp;
    uint64_t length = detector->ended - detector->began, max_ms = (uint64_t)(max_seconds * 1000);
    uint32_t backdated =
        (uint32_t)(detector->ended - (length < max_ms ? length : max_ms) + TL_OUTAGE_MS);
    return stamp - backdated <= INT32_MAX ? backdated : stamp; /* the earlier, with wrapping */
}
