target_sources(tl_serve PRIVATE backlog.c batch.c cursors.c post.c queue.c telling.c webhook.c)
