target_sources(tl_serve PRIVATE cursors.c post.c queue.c telling.c webhook.c)
