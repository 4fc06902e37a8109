target_sources(tl_server_parts PRIVATE crew.c)
target_sources(tl_serve PRIVATE
  feed.c greeting.c input.c joining.c moves.c room.c roster.c runner.c venue.c)
