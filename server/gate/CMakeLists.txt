target_sources(tl_serve PRIVATE
  backlog.c deleted_rooms.c directory.c gate.c handover.c parking.c petitions.c sessions.c tenures.c)
