target_sources(tl_serve PRIVATE filing.c keeper.c opening.c)
