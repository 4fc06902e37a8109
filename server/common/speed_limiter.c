#include "common/speed_limiter.h"

#include <math.h>

enum { RECOVERY_MS = 2000 }; /* in which what an outage held up comes in */

#define NEVER UINT64_MAX
#define TOLERANCE 1.02 /* for a client's clock and its rounding */

static double distance(tl_vec3 a, tl_vec3 b)
{
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return sqrt(x * x + y * y + z * z);
}

/* When a player that was at `from` at `paid_until` can have come to the stride's end. */
static uint64_t arrival(const tl_move_sample *stride, tl_vec3 from, uint64_t paid_until)
{
    uint64_t earliest = stride->due > stride->burst ? stride->due - stride->burst : 0;
    uint64_t start = paid_until > earliest ? paid_until : earliest;
    double metres = distance(from, stride->to);
    if (metres == 0)
        return start;
    double speed = stride->max_speed * TOLERANCE;
    bool in_reach = metres <= speed * ((double)stride->now - (double)start) / (double)TL_SECOND;
    return in_reach ? start + tl_duration(metres / speed) : NEVER;
}

/* A press that its player's positions have overtaken is from somewhere on the way behind it. */
static bool may_be_a_late_press(const tl_move_sample *stride)
{
    double seconds = (double)stride->burst / (double)TL_SECOND;
    return stride->is_press &&
           distance(stride->from, stride->to) <= stride->max_speed * TOLERANCE * seconds;
}

tl_speed_verdict tl_speed_limiter_check(tl_speed_limiter *pace, const tl_move_sample *stride)
{
    struct tl_fork *fork = &pace->fork;
    bool forked = stride->due < fork->open_until && stride->epoch == fork->epoch;
    uint64_t direct = arrival(stride, stride->from, pace->paid_until);
    uint64_t from_fork = forked ? arrival(stride, fork->pos, fork->paid_until) : NEVER;
    uint64_t soonest = direct < from_fork ? direct : from_fork;
    if (soonest == NEVER)
        return may_be_a_late_press(stride) ? TL_SPEED_PRESS_IN_PLACE : TL_SPEED_TOO_FAST;
    if (!stride->is_press) {
        pace->paid_until = soonest;
        fork->open_until = 0;
        return TL_SPEED_ALLOWED;
    }

    uint64_t detour = arrival(stride, stride->from, pace->detours_paid_until);
    if (direct == NEVER || detour == NEVER)
        return TL_SPEED_PRESS_IN_PLACE;
    if (!forked)
        *fork = (struct tl_fork){stride->from, pace->paid_until, stride->due + stride->burst,
                                 stride->epoch};
    pace->paid_until = direct;
    pace->detours_paid_until = detour;
    return TL_SPEED_ALLOWED;
}

void tl_stall_detector_start(tl_stall_detector *vigil, uint64_t now)
{
    for (uint64_t beat = 1; beat <= TL_STALL_SAMPLES_PER_SECOND; beat++)
        tl_stall_detector_sample(vigil,
                                 now - TL_SECOND + beat * TL_SECOND / TL_STALL_SAMPLES_PER_SECOND);
}

void tl_stall_detector_sample(tl_stall_detector *vigil, uint64_t now)
{
    vigil->beats[vigil->oldest] = now;
    vigil->oldest = (vigil->oldest + 1) % TL_STALL_SAMPLES_PER_SECOND;
    vigil->stamp = (uint32_t)((vigil->beats[vigil->oldest] + TL_SECOND) / TL_MILLISECOND);
}

uint64_t tl_receive_stamp_to_time(uint32_t stamp, uint64_t now)
{
    uint32_t late_ms = (uint32_t)(now / TL_MILLISECOND) - stamp;
    return late_ms > INT32_MAX ? now : now - late_ms * TL_MILLISECOND;
}

uint32_t tl_outage_detector_stamp(const tl_outage_detector *outage, uint32_t stamp, double longest)
{
    if (!outage->ended || outage->heard_at - outage->ended > RECOVERY_MS)
        return stamp;
    uint64_t length = outage->ended - outage->began, longest_ms = (uint64_t)(longest * 1000);
    uint32_t due =
        (uint32_t)(outage->ended - (length < longest_ms ? length : longest_ms) + TL_OUTAGE_MS);
    return stamp - due <= INT32_MAX ? due : stamp;
}
