target_sources(tl_store PRIVATE
  checkpoint.c coding.c entry.c journal.c playback.c scribe.c)
target_sources(tl_serve PRIVATE recovery.c storage.c)
