#include "state/street.h"

#include <stdio.h>
#include <stdlib.h>

tl_value make_street(generator *gen, int houses, const char *extra)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fputs("prefabs: {player: {shape: sphere, radius: 0.5,"
          " interactor: {area: {shape: sphere, radius: 3}}}}\nentities:\n",
          file);
    for (int i = 0; i < houses; i++)
        fprintf(file,
                "- {name: zone%d, pos: [%d, 0, 0], shape: box, size: [4, 4, 4], vars: {n: 0},"
                " trigger: {on_enter: [{op: add, entity: $self, var: n, value: 1}]}, %s}\n"
                "- {name: wall%d, pos: [%d, 0, 4], shape: box, size: [8, 4, 1], solid: true}\n"
                "- {name: desk%d, pos: [%d, 0, 1], children: [{name: bell, interactable: {}}]}\n",
                i, 10 * i, i ? "" : extra, i, 10 * i, i, 10 * i);
    fclose(file);
    tl_value level;
    ck_assert_int_eq(tl_world_file_read(gen->arena, text, size, NULL, &level, NULL), TL_OK);
    level = tl_value_copy(gen->arena, &level);
    free(text);
    return level;
}

uint64_t walk_down_street(tl_world *world)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value fields = generate_value(&gen, "{name: ann, pos: [-5, 0, 0]}");
    uint64_t before = tl_world_seq(world);
    tl_world_join(world, &fields, 1, NULL);
    for (int step = 0; step < 400; step++) {
        double x = step * 0.25 - 5;
        tl_world_move_player(world, tl_world_find(world, "ann"), (tl_vec3){x, 0, 0}, NULL, NULL);
        tl_world_step(world);
    }
    tl_arena_destroy(gen.arena);
    return tl_world_seq(world) - before;
}
