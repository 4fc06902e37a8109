target_sources(tl_jetstream PRIVATE
  backlog.c books.c excerpt.c herald.c levels.c reading.c snapshot.c store.c sweeping.c volume.c
  writing.c)
