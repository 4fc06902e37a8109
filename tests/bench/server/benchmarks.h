/* The benchmarks of the whole server, over loopback. Their size is the number of players. */
#pragma once

#include "bench/benchmarks.h"

bench_measure bench_many_clients, bench_encrypted_clients, bench_joins_during_play,
    bench_stored_clients, bench_walled_clients, bench_busy_rooms, bench_idle_rooms,
    bench_further_room, bench_cluster, bench_views, bench_join_storm, bench_default_town,
    bench_resting;
