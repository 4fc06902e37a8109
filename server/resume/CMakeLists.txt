target_sources(tl_server_parts PRIVATE history.c)
target_sources(tl_serve PRIVATE catching_up.c passes.c places.c)
