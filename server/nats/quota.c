/* Chooses the streams' sizes in a NATS account that requires every stream to have a limit. */
#include "nats/client.h"

#include <math.h>

#define MIB (1024.0 * 1024)
#define DEFAULT_BYTES (1024 * MIB)

/* Returns half of the free storage, which leaves the account room for its other streams. */
static double usable_bytes(const tl_value *tier, double copies)
{
    double limit = tl_as_number(tl_get(tl_get(tier, "limits"), "max_storage"), -1);
    double reserved = tl_as_number(tl_get(tier, "reserved_storage"), 0);
    return limit < 0 ? DEFAULT_BYTES : fmin((limit - reserved) / 2 / copies, 0x1p62);
}

/* An account has either one limit that counts every replica, or a tier for each replica count. */
tl_status tl_nats_fetch_quota(tl_nats *nats, int64_t replicas, tl_nats_quota *out, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value account;
    tl_status status = tl_nats_call_jetstream(nats, "$JS.API.INFO", "", arena, &account, err);
    const char *name = tl_arena_printf(arena, "R%d", (int)replicas);
    const tl_value *tier = tl_get(tl_get(&account, "tiers"), name);
    double total = tier ? usable_bytes(tier, 1) : usable_bytes(&account, (double)replicas);
    const tl_value *limits = tl_get(tier ? tier : &account, "limits");
    double per_stream = tl_as_number(tl_get(limits, "storage_max_stream_bytes"), -1);
    tl_arena_destroy(arena);
    if (status == TL_OK && total < MIB)
        return tl_fail(err, TL_ERR_STORAGE, "the account in NATS has no storage left");
    *out = (tl_nats_quota){(int64_t)total,
                           per_stream > 0 && per_stream < total ? (int64_t)per_stream : INT64_MAX};
    return status;
}
