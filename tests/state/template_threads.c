/* Tests that worlds on different threads can share a template. */
#include "state/street.h"

#include <pthread.h>

typedef struct walker {
    pthread_t thread;
    tl_world *world;
    uint64_t events;
} walker;

static void *walk_and_destroy(void *context)
{
    walker *self = context;
    self->events = walk_down_street(self->world);
    tl_world_destroy(self->world);
    return NULL;
}

/* ThreadSanitizer would report a write to the template, and AddressSanitizer its early end. */
START_TEST(worlds_on_many_threads_outlive_their_template)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value level = make_street(&gen, 20, "");
    tl_world_template *street;
    ck_assert_int_eq(
        tl_world_template_create(&(tl_world_template_def){.level = &level}, &street, NULL), TL_OK);
    tl_arena_destroy(gen.arena);
    walker walkers[4];
    for (size_t i = 0; i < TL_COUNT(walkers); i++)
        ck_assert_int_eq(
            tl_world_create(&(tl_world_def){.world_template = street}, &walkers[i].world, NULL),
            TL_OK);
    tl_world_template_destroy(street);
    for (size_t i = 0; i < TL_COUNT(walkers); i++)
        ck_assert_int_eq(pthread_create(&walkers[i].thread, NULL, walk_and_destroy, &walkers[i]),
                         0);
    for (size_t i = 0; i < TL_COUNT(walkers); i++) {
        pthread_join(walkers[i].thread, NULL);
        ck_assert_uint_gt(walkers[i].events, 40);
        ck_assert_uint_eq(walkers[i].events, walkers[0].events);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, worlds_on_many_threads_outlive_their_template);
}
