target_sources(tl_server_parts PRIVATE vicinity.c)
target_sources(tl_serve PRIVATE events.c positions.c reach.c share.c subscription.c)
