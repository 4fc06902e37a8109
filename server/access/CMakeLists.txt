target_sources(tl_server_parts PRIVATE access.c expiries.c pace.c spent.c)
target_sources(tl_serve PRIVATE budget.c flood.c speed.c trails.c)
