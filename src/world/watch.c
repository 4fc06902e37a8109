#include "world/world.h"

typedef struct topic {
    uint64_t hash;
    tl_list_head subscriptions; /* never empty */
} topic;

typedef struct tl_watched_topic {
    topic *topic;
    tl_watch *watch;
    tl_list_link in_topic;
    struct tl_watched_topic *next_of_watch;
} subscription;

typedef struct tl_watched_pose {
    tl_noted_pose seen;
    struct tl_watched_pose *next;
} watched_pose;

static uint64_t hash_aspect(const tl_entity *entity, tl_aspect aspect)
{
    return tl_hash_pair(entity ? entity->name_hash : 0, aspect);
}

static uint64_t hash_key(uint64_t aspect_hash, const char *key)
{
    return key ? tl_hash_pair(aspect_hash, tl_hash_text(key)) : aspect_hash;
}

void tl_reads_begin(tl_world *world, tl_reads *reads)
{
    reads->is_untracked = false;
    reads->topic_count = reads->pose_count = 0;
    world->rules.watches.reads = reads;
}

void tl_reads_end(tl_world *world)
{
    world->rules.watches.reads = NULL;
}

static tl_reads *tracked_reads(const tl_world *world)
{
    tl_reads *reads = world->rules.watches.reads;
    return reads && !reads->is_untracked ? reads : NULL;
}

void tl_note_read(const tl_world *world, const tl_entity *entity, tl_aspect aspect, const char *key)
{
    tl_reads *reads = tracked_reads(world);
    if (!reads)
        return;
    uint64_t hash = hash_key(hash_aspect(entity, aspect), key);
    for (uint32_t i = 0; i < reads->topic_count; i++)
        if (reads->topics[i] == hash)
            return;
    if (reads->topic_count == TL_MAX_READS)
        reads->is_untracked = true;
    else
        reads->topics[reads->topic_count++] = hash;
}

void tl_note_entity_read(const tl_world *world, const char *name)
{
    tl_note_read(world, NULL, TL_ASPECT_ENTITIES, name);
}

void tl_note_pose_read(const tl_world *world, const tl_entity *entity, tl_pose pose)
{
    tl_reads *reads = tracked_reads(world);
    if (!reads)
        return;
    for (uint32_t i = 0; i < reads->pose_count; i++)
        if (reads->poses[i].entity.slot == entity->slot)
            return;
    if (reads->pose_count == TL_MAX_READS)
        reads->is_untracked = true;
    else
        reads->poses[reads->pose_count++] =
            (tl_noted_pose){tl_id_of(world, entity), entity->placed, pose};
}

void tl_note_untracked_read(const tl_world *world)
{
    if (tracked_reads(world))
        world->rules.watches.reads->is_untracked = true;
}

static bool has_hash(const void *item, const void *hash)
{
    return ((const topic *)item)->hash == *(const uint64_t *)hash;
}

static topic *find_topic(const tl_watches *all, uint64_t hash)
{
    return tl_table_find(&all->topics, hash, has_hash, &hash);
}

static void subscribe(tl_world *world, tl_watch *watch, uint64_t hash)
{
    tl_watches *all = &world->rules.watches;
    topic *found = find_topic(all, hash);
    if (!found) {
        found = tl_pool_alloc(&world->heap, &all->topic_pool, sizeof *found);
        found->hash = hash;
        tl_table_add(world->heap_allocator, &all->topics, hash, found);
    }
    subscription *added = tl_pool_alloc(&world->heap, &all->subscription_pool, sizeof *added);
    *added = (subscription){found, watch, .next_of_watch = watch->subscriptions};
    tl_list_append(&found->subscriptions, &added->in_topic);
    watch->subscriptions = added;
}

static void unsubscribe(tl_watches *all, subscription *old)
{
    topic *from = old->topic;
    tl_list_remove(&from->subscriptions, &old->in_topic);
    tl_pool_free(&all->subscription_pool, old, sizeof *old);
    if (from->subscriptions.first)
        return;
    tl_table_remove(&all->topics, from->hash, from);
    tl_pool_free(&all->topic_pool, from, sizeof *from);
}

void tl_watch_start(tl_world *world, tl_watch *watch, const tl_reads *reads)
{
    if (reads->is_untracked)
        return;
    for (uint32_t i = 0; i < reads->topic_count; i++)
        subscribe(world, watch, reads->topics[i]);
    for (uint32_t i = 0; i < reads->pose_count; i++) {
        watched_pose *added =
            tl_pool_alloc(&world->heap, &world->rules.watches.pose_pool, sizeof *added);
        *added = (watched_pose){reads->poses[i], watch->poses};
        watch->poses = added;
    }
    watch->state = TL_WATCH_ON;
}

void tl_watch_stop(tl_world *world, tl_watch *watch)
{
    tl_watches *all = &world->rules.watches;
    for (subscription *old; (old = watch->subscriptions);) {
        watch->subscriptions = old->next_of_watch;
        unsubscribe(all, old);
    }
    for (watched_pose *old; (old = watch->poses);) {
        watch->poses = old->next;
        tl_pool_free(&all->pose_pool, old, sizeof *old);
    }
    if (watch->state == TL_WATCH_FIRED)
        tl_list_remove(&all->fired, &watch->in_fired);
    watch->state = TL_WATCH_OFF;
}

/* A watch that fires leaves its topics, so a second change in the tick costs nothing. */
static void fire(tl_world *world, uint64_t hash)
{
    tl_watches *all = &world->rules.watches;
    for (const topic *found; (found = find_topic(all, hash));) {
        tl_watch *watch = TL_FIRST(found->subscriptions, subscription, in_topic)->watch;
        tl_watch_stop(world, watch);
        watch->state = TL_WATCH_FIRED;
        tl_list_append(&all->fired, &watch->in_fired);
    }
}

void tl_notify(tl_world *world, const tl_entity *entity, tl_aspect aspect, const char *key)
{
    if (world->rules.watches.topics.count == 0)
        return;
    uint64_t aspect_hash = hash_aspect(entity, aspect);
    fire(world, aspect_hash);
    fire(world, hash_key(aspect_hash, key));
}

void tl_notify_entity(tl_world *world, const char *name)
{
    tl_notify(world, NULL, TL_ASPECT_ENTITIES, name);
}

tl_watch *tl_take_fired_watch(tl_world *world)
{
    tl_watch *watch = TL_FIRST(world->rules.watches.fired, tl_watch, in_fired);
    if (watch)
        tl_watch_stop(world, watch);
    return watch;
}

/* Compares bytes, because Lua can tell 0 from -0. */
static bool is_still_at(const tl_world *world, const tl_noted_pose *seen)
{
    const tl_entity *entity = tl_entity_by_id(world, seen->entity);
    if (!entity || entity->placed != seen->placed)
        return false;
    tl_pose now = tl_pose_now(world, entity);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison) */
    return memcmp(&now, &seen->pose, sizeof now) == 0;
}

bool tl_watch_is_unchanged(const tl_world *world, const tl_watch *watch)
{
    for (const watched_pose *pose = watch->poses; pose; pose = pose->next)
        if (!is_still_at(world, &pose->seen))
            return false;
    return watch->state == TL_WATCH_ON;
}
