target_sources(tl_store PRIVATE
  check.c connection.c folder.c notes.c rows.c statements.c store.c writing.c)
