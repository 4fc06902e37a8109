target_sources(tl_serve PRIVATE caller.c order.c visit.c)
