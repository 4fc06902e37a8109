target_sources(tl_jetstream PRIVATE
  books.c excerpt.c herald.c levels.c reading.c store.c sweeping.c volume.c writing.c)
target_sources(tl_jetstream PRIVATE backlog.c)
