target_sources(tl_server_parts PRIVATE log.c lookup.c loop.c mail.c memory.c)
target_sources(tl_store PRIVATE packets.c)
target_sources(tl_serve PRIVATE config.c curl.c)
