/* A baseline for the plain town: a uniform grid, written for upright capsules among upright static
 * triggers. It does not sweep. A tick lists every overlap in order, and compares that list with the
 * last one. Branches on the data are avoided, because mispredicting them would be most of the cost.
 */
#include "bench/engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CELL_SIDE 2.0F /* the fastest of 1 to 16 m */
#define SEGMENT_HALF ((float)(BENCH_PLAYER_HEIGHT / 2 - BENCH_PLAYER_RADIUS))

enum { BATCH = 256, COPIED_AT_ONCE = 4 };

/* One form for all three shapes: a box, widened by `side_radius` and then rounded by `radius`. The
 * player's capsule is added to it, so that the player is a point. */
typedef struct grid_trigger {
    float x, y, z, cosine, sine;
    float half_x, half_y, half_z, side_radius, radius_squared;
} grid_trigger;

typedef uint64_t grid_pair; /* the player, then the trigger, so that they sort in that order */

typedef struct grid_event {
    uint32_t player, trigger;
    bool is_enter;
} grid_event;

typedef struct grid {
    const bench_scene *scene;
    grid_trigger *triggers;
    float origin;
    int across;
    uint32_t *cell_starts, *cell_triggers; /* a cell's triggers end where the next cell's start */
    grid_pair *candidates;                 /* of one batch of players */
    grid_pair *overlaps, *last_overlaps;   /* each ends with UINT64_MAX */
    grid_event *events;
} grid;

static float positive_part(float value)
{
    return (value + fabsf(value)) * 0.5F;
}

static float side_distance(const grid_trigger *trigger, float x, float z)
{
    x -= trigger->x;
    z -= trigger->z;
    float along = positive_part(fabsf(x * trigger->cosine - z * trigger->sine) - trigger->half_x);
    float across = positive_part(fabsf(x * trigger->sine + z * trigger->cosine) - trigger->half_z);
    return positive_part(sqrtf(along * along + across * across) - trigger->side_radius);
}

static bool touches(const grid_trigger *trigger, const float pos[3])
{
    float side = side_distance(trigger, pos[0], pos[2]);
    float above = positive_part(fabsf(pos[1] - trigger->y) - trigger->half_y);
    return side * side + above * above <= trigger->radius_squared;
}

static grid_trigger make_trigger(const bench_volume *volume, const float pos[3])
{
    const float *half = volume->half;
    float yaw = volume->yaw * (float)M_PI / 180;
    float radius = (float)BENCH_PLAYER_RADIUS + (volume->shape == BENCH_SPHERE ? half[0] : 0);
    return (grid_trigger){pos[0],
                          pos[1],
                          pos[2],
                          cosf(yaw),
                          sinf(yaw),
                          .half_x = volume->shape == BENCH_BOX ? half[0] : 0,
                          .half_y = SEGMENT_HALF + (volume->shape == BENCH_SPHERE ? 0 : half[1]),
                          .half_z = volume->shape == BENCH_BOX ? half[2] : 0,
                          .side_radius = volume->shape == BENCH_CYLINDER ? half[0] : 0,
                          .radius_squared = radius * radius};
}

static int cell_along(const grid *self, float coordinate)
{
    int cell = (int)((coordinate - self->origin) * (1 / CELL_SIDE));
    cell = cell < 0 ? 0 : cell;
    return cell < self->across ? cell : self->across - 1;
}

/* Counts the trigger in each cell from which a player could touch it, or else lists it there. */
static void add_to_cells(grid *self, uint32_t index)
{
    const grid_trigger *trigger = &self->triggers[index];
    float radius = sqrtf(trigger->radius_squared);
    float reach = hypotf(trigger->half_x, trigger->half_z) + trigger->side_radius + radius;
    int last_row = cell_along(self, trigger->z + reach);
    int last_column = cell_along(self, trigger->x + reach);
    for (int row = cell_along(self, trigger->z - reach); row <= last_row; row++)
        for (int column = cell_along(self, trigger->x - reach); column <= last_column; column++) {
            float x = self->origin + ((float)column + 0.5F) * CELL_SIDE;
            float z = self->origin + ((float)row + 0.5F) * CELL_SIDE;
            if (side_distance(trigger, x, z) > radius + CELL_SIDE * (float)M_SQRT1_2)
                continue;
            uint32_t *start = &self->cell_starts[row * self->across + column];
            if (self->cell_triggers)
                self->cell_triggers[--*start] = index;
            else
                ++*start;
        }
}

/* Returns the most triggers that a cell has. */
static uint32_t fill_cells(grid *self, uint32_t triggers)
{
    size_t cells = (size_t)self->across * (size_t)self->across;
    self->cell_starts = bench_alloc(cells + 1, sizeof *self->cell_starts);
    for (uint32_t i = 0; i < triggers; i++)
        add_to_cells(self, i);
    uint32_t total = 0, most = 0;
    for (uint32_t *count = self->cell_starts; count <= self->cell_starts + cells; count++) {
        most = *count > most ? *count : most;
        *count = total += *count;
    }
    self->cell_triggers = bench_alloc(total + COPIED_AT_ONCE, sizeof *self->cell_triggers);
    for (uint32_t i = triggers; i-- > 0;)
        add_to_cells(self, i);
    return most;
}

/* Copies a fixed number of triggers for each player, and keeps as many as its cell has. */
static const grid_pair *list_candidates(const grid *self, uint32_t first, uint32_t end)
{
    grid_pair *out = self->candidates;
    for (uint32_t player = first; player < end; player++) {
        const float *pos = self->scene->positions[player];
        const uint32_t *start =
            &self->cell_starts[cell_along(self, pos[2]) * self->across + cell_along(self, pos[0])];
        const uint32_t *triggers = self->cell_triggers + start[0];
        size_t count = start[1] - start[0];
        for (size_t i = 0; i < COPIED_AT_ONCE; i++)
            out[i] = (grid_pair)player << 32 | triggers[i];
        for (size_t i = COPIED_AT_ONCE; i < count; i++)
            out[i] = (grid_pair)player << 32 | triggers[i];
        out += count;
    }
    return out;
}

static void list_overlaps(const grid *self)
{
    const bench_scene *scene = self->scene;
    grid_pair *out = self->overlaps;
    for (uint32_t first = scene->first_player; first < scene->count; first += BATCH) {
        const grid_pair *end = list_candidates(
            self, first, scene->count - first < BATCH ? scene->count : first + BATCH);
        for (const grid_pair *pair = self->candidates; pair < end; pair++) {
            *out = *pair;
            out += touches(&self->triggers[(uint32_t)*pair], scene->positions[*pair >> 32]);
        }
    }
    *out = UINT64_MAX;
}

static size_t list_events(const grid *self)
{
    size_t count = 0;
    const grid_pair *now = self->overlaps, *before = self->last_overlaps;
    while (*now != UINT64_MAX || *before != UINT64_MAX) {
        if (*now == *before) {
            now++, before++;
            continue;
        }
        bool is_enter = *now < *before;
        grid_pair pair = is_enter ? *now++ : *before++;
        self->events[count++] = (grid_event){(uint32_t)(pair >> 32), (uint32_t)pair, is_enter};
    }
    return count;
}

static bench_counts tick(void *state)
{
    grid *self = state;
    grid_pair *spare = self->last_overlaps;
    self->last_overlaps = self->overlaps;
    self->overlaps = spare;
    list_overlaps(self);
    bench_counts counts = {.events = list_events(self)};
    for (size_t i = 0; i < counts.events; i++)
        counts.enters += self->events[i].is_enter;
    return counts;
}

static void *create(const bench_scene *scene, uint32_t lanes)
{
    (void)lanes;
    grid *self = bench_alloc(1, sizeof *self);
    *self = (grid){scene, bench_alloc(scene->first_chest, sizeof *self->triggers),
                   .origin = (float)-scene->half_side,
                   .across = (int)(2 * scene->half_side / CELL_SIDE) + 1};
    for (uint32_t i = 0; i < scene->first_chest; i++)
        self->triggers[i] = make_trigger(&scene->volumes[i], scene->positions[i]);
    size_t most_in_a_cell = fill_cells(self, scene->first_chest);
    size_t most_overlaps = most_in_a_cell * (scene->count - scene->first_player);
    self->candidates = bench_alloc(most_in_a_cell * BATCH + COPIED_AT_ONCE, sizeof(grid_pair));
    self->overlaps = bench_alloc(most_overlaps + 1, sizeof(grid_pair));
    self->last_overlaps = bench_alloc(most_overlaps + 1, sizeof(grid_pair));
    self->events = bench_alloc(2 * most_overlaps, sizeof *self->events);
    list_overlaps(self);
    return self;
}

static void destroy(void *state)
{
    grid *self = state;
    free(self->triggers);
    free(self->cell_starts);
    free(self->cell_triggers);
    free(self->candidates);
    free(self->overlaps);
    free(self->last_overlaps);
    free(self->events);
    free(self);
}

const bench_engine bench_grid = {"grid", create, tick, .destroy = destroy};
