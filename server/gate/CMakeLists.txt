target_sources(tl_serve PRIVATE
  directory.c gate.c handover.c parking.c petitions.c sessions.c tenures.c)
