target_sources(tl_serve PRIVATE address.c agones.c sidecar.c)
