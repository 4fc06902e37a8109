/* A leg is halved until each slice is clear, or is nearly a straight move in the frame of one body.
 * A straight sweep of that slice only says where to look. Every crossing is then found by testing
 * the true poses, so the slices' errors cannot make a pair flicker. */
#include "space/turning.h"

#include "geometry/convex_pair.h"
#include "geometry/signed_gap.h"
#include "world/body.h"

/* How far from straight a slice may be. Missing a brief exit matters less than missing a hit, and
 * many pairs cannot tell how deep they overlap, so they would always need the finest slices. */
#define OUTSIDE_ERROR_METRES 0.0005
#define INSIDE_ERROR_METRES 0.01
#define NO_ERROR_METRES 1e-6

#define TIME_RESOLUTION 0x1p-24

/* The secant method's estimate is taken as good to a sixteenth of that once it moves this little.
 */
#define LAST_SECANT_STEP 0x1p-12
enum { MAX_SECANT_STEPS = 5 };

/* Slices get shorter than 1 / 2^MAX_DEPTH of a leg only where the true poses do not confirm a
 * chord; see follow_chord. */
enum { MAX_DEPTH = 8, MAX_UNCONFIRMED_CHORDS = 256, MAX_CHORD_CROSSINGS = 8 };

typedef struct sample {
    double time;
    tl_body bodies[2];
    tl_vec3 apart;       /* from the fixed body's centre to the other's */
    tl_vec3 in_frame;    /* the same in the fixed body's frame */
    double clearance[2]; /* by `inside`; negative until it is computed */
    tl_signed_gap gap;
    bool has_gap; /* both bodies are upright primitives */
} sample;

typedef struct turning_pair {
    const tl_turning_sweep *given;
    const tl_shape *shapes[2];
    int fixed;           /* the body in whose frame the other one moves */
    double frame_rate;   /* its turn rate, or 0 if its surface does not move */
    double acceleration; /* of one centre relative to the other */
    double spin_speed;   /* of the other body's surface about its centre, in the frame */
    tl_arc_cache arcs[2];
    bool inside;
    uint32_t tests, unconfirmed_chords;
} turning_pair;

static void place_bodies(turning_pair *pair, double time, sample *at)
{
    at->time = time;
    for (int i = 0; i < 2; i++)
        at->bodies[i] = (tl_body){
            pair->shapes[i], tl_cached_pose_on_leg(pair->given->tracks[i], time, &pair->arcs[i])};
    at->gap = (tl_signed_gap){0};
    at->has_gap = tl_signed_gap_of(&at->bodies[0], &at->bodies[1], &at->gap);
    pair->tests++;
}

static void take_sample(turning_pair *pair, double time, sample *at)
{
    place_bodies(pair, time, at);
    at->clearance[0] = at->clearance[1] = -1;
    tl_vec3 centres[2];
    for (int i = 0; i < 2; i++)
        centres[i] = tl_point_in_pose(at->bodies[i].pose, pair->shapes[i]->offset);
    at->in_frame = at->apart = tl_sub(centres[!pair->fixed], centres[pair->fixed]);
    if (pair->frame_rate > 0)
        at->in_frame = tl_rotate(tl_quat_inverse(at->bodies[pair->fixed].pose.rot), at->apart);
}

/* Two tilted boxes cannot tell how deep they overlap, but a box and a ball inside the other one
 * can. */
static double depth_of_inner_ball(const sample *at, double exit_margin)
{
    tl_vec3 first = at->bodies[0].shape->half, second = at->bodies[1].shape->half;
    int smaller = tl_dot(second, second) < tl_dot(first, first);
    tl_shape ball = *at->bodies[smaller].shape;
    if (ball.detail)
        return 0;
    double radius = tl_min(tl_min(ball.half.x, ball.half.y), ball.half.z);
    ball.kind = TL_SHAPE_SPHERE;
    ball.half = (tl_vec3){radius, radius, radius};
    return tl_clearance(&at->bodies[!smaller], &(tl_body){&ball, at->bodies[smaller].pose},
                        exit_margin, true);
}

static double clearance_at(const turning_pair *pair, sample *at)
{
    double *clearance = &at->clearance[pair->inside], margin = pair->given->sweep.exit_margin;
    if (at->has_gap)
        return tl_clearance_at(at->gap.width, margin, at->gap.skin, pair->inside);
    if (*clearance >= 0)
        return *clearance;
    *clearance = tl_clearance(&at->bodies[0], &at->bodies[1], margin, pair->inside);
    if (pair->inside && *clearance <= margin + NO_ERROR_METRES)
        *clearance = tl_max(*clearance, depth_of_inner_ball(at, margin));
    return *clearance;
}

typedef struct chord_crossings {
    double times[MAX_CHORD_CROSSINGS + 1]; /* fractions of the slice */
    uint32_t count;                        /* any more crossings are left out */
} chord_crossings;

static void note_crossing(void *context, double time)
{
    chord_crossings *found = context;
    if (found->count <= MAX_CHORD_CROSSINGS)
        found->times[found->count++] = time;
}

static bool sweep_straight(const turning_pair *pair, const sample *from, tl_vec3 motion,
                           bool inside, chord_crossings *found)
{
    found->count = 0;
    return tl_sweep_run(&(tl_sweep){&from->bodies[0], &from->bodies[1], motion,
                                    pair->given->sweep.exit_margin, inside, note_crossing, found});
}

/* How much wider the gap is than the widest at which the pair is inside. */
static double excess_gap(const turning_pair *pair, const sample *at, bool was_inside)
{
    double skin = at->gap.skin;
    return at->gap.width - (was_inside ? tl_exit_gap(pair->given->sweep.exit_margin, skin) : skin);
}

static bool is_inside(const turning_pair *pair, const sample *at, bool was_inside)
{
    chord_crossings unused;
    return at->has_gap ? excess_gap(pair, at, was_inside) <= 0
                       : sweep_straight(pair, at, (tl_vec3){0}, was_inside, &unused);
}

static bool is_inside_at(turning_pair *pair, double time, bool was_inside)
{
    sample at;
    place_bodies(pair, time, &at);
    return is_inside(pair, &at, was_inside);
}

/* The pair is in its present state at `before`, and not at `after`. */
typedef struct bracket {
    double before, after;
} bracket;

static bool is_within(bracket known, double time)
{
    return time > known.before && time < known.after;
}

static bool has_crossed_by(turning_pair *pair, bracket known, double time)
{
    return is_within(known, time) ? is_inside_at(pair, time, pair->inside) != pair->inside
                                  : time >= known.after;
}

static void narrow_at(turning_pair *pair, bracket *known, double time)
{
    if (is_within(*known, time))
        *(has_crossed_by(pair, *known, time) ? &known->after : &known->before) = time;
}

/* Closes in on the crossing by the secant method. `rate` is a first estimate of the gap's slope. */
static bracket narrow_by_secants(turning_pair *pair, bracket known, double time, double rate)
{
    double last_time = 0, last_excess = 0;
    for (int step = 0; step < MAX_SECANT_STEPS && time >= known.before && time <= known.after;
         step++) {
        sample at;
        place_bodies(pair, time, &at);
        if (!at.has_gap)
            break;
        double excess = excess_gap(pair, &at, pair->inside);
        if (step > 0)
            rate = (excess - last_excess) / (time - last_time);
        last_time = time;
        last_excess = excess;
        if (!(fabs(rate) > 0))
            break;
        time -= excess / rate;
        if (fabs(time - last_time) < (step > 0 ? LAST_SECANT_STEP : TIME_RESOLUTION)) {
            bracket tight = {time - TIME_RESOLUTION / 8, time + TIME_RESOLUTION / 8};
            narrow_at(pair, &known, tight.before);
            narrow_at(pair, &known, tight.after);
            if (known.after - known.before < TIME_RESOLUTION)
                break;
        }
    }
    return known;
}

/* The pair may leave an exit margin more than once within the bracket, so the search begins at the
 * chord's `guess`. A bisection chooses the time, but tests only the poses that `known` leaves open.
 */
static void report_crossing_between(turning_pair *pair, bracket found, double guess, double rate)
{
    bracket known = rate != 0 ? narrow_by_secants(pair, found, guess, rate) : found;
    double before = found.before, after = found.after;
    for (double step = (after - before) / 256; step > 0 && guess + step < after; step *= 2)
        if (has_crossed_by(pair, known, guess + step))
            after = guess + step;
    while (after - before > TIME_RESOLUTION) {
        double middle = (before + after) / 2;
        int64_t crossed = has_crossed_by(pair, known, middle);
        /* Indexing avoids a branch that could not be predicted. */
        double ends[] = {middle, before, after, middle};
        before = ends[crossed];
        after = ends[2 + crossed];
    }
    const tl_turning_sweep *given = pair->given;
    pair->inside = !pair->inside;
    given->sweep.crossed(given->sweep.context, (after - given->from) / (given->to - given->from));
}

/* Tests the true poses between the chord's crossings, and at the slice's end. Unless `is_final`,
 * it returns false and reports nothing if they do not confirm the chord. */
static bool follow_chord(turning_pair *pair, const sample *from, const sample *to, bool is_final)
{
    tl_vec3 motion = tl_sub(to->in_frame, from->in_frame);
    if (pair->frame_rate > 0)
        motion = tl_rotate(from->bodies[pair->fixed].pose.rot, motion);
    chord_crossings found;
    sweep_straight(pair, from, tl_scale(motion, pair->fixed ? -1 : 1), pair->inside, &found);
    if (found.count > MAX_CHORD_CROSSINGS && !is_final)
        return false;

    double times[MAX_CHORD_CROSSINGS + 1];
    bool states[MAX_CHORD_CROSSINGS + 1], state = pair->inside;
    uint32_t count = found.count > 0 ? found.count : 1;
    for (uint32_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        double fraction = is_last ? 1 : (found.times[i] + found.times[i + 1]) / 2;
        times[i] = is_last ? to->time : from->time + (to->time - from->time) * fraction;
        states[i] = is_last ? is_inside(pair, to, state) : is_inside_at(pair, times[i], state);
        if (found.count > 0 && states[i] == state && !is_final)
            return false;
        state = states[i];
    }
    double rate = from->has_gap && to->has_gap && count == 1
                      ? (to->gap.width - from->gap.width) / (to->time - from->time)
                      : 0;
    for (uint32_t i = 0; i < count; i++) {
        double guess = from->time + (to->time - from->time) * (found.count ? found.times[i] : 1);
        if (states[i] != pair->inside)
            report_crossing_between(pair, (bracket){i > 0 ? times[i - 1] : from->time, times[i]},
                                    guess, rate);
    }
    return true;
}

/* An upper bound on the acceleration of the moving body's centre, in the frame. */
static double acceleration_in_frame(const turning_pair *pair, const sample *from, const sample *to)
{
    if (pair->frame_rate == 0)
        return pair->acceleration;
    double duration = to->time - from->time;
    double distance = tl_max(tl_length(from->apart), tl_length(to->apart)) +
                      tl_chord_error(pair->acceleration, duration);
    double speed =
        tl_length(tl_sub(to->apart, from->apart)) / duration + pair->acceleration * duration / 2;
    return pair->acceleration + tl_turn_acceleration(pair->frame_rate, distance) +
           2 * pair->frame_rate * speed;
}

static void sweep_slice(turning_pair *pair, sample *from, sample *to, int depth)
{
    double duration = to->time - from->time;
    double bend = tl_chord_error(acceleration_in_frame(pair, from, to), duration);
    double spin = pair->spin_speed * duration;
    double travel = tl_length(tl_sub(to->in_frame, from->in_frame)) + 4 * bend + spin;
    if (clearance_at(pair, from) + clearance_at(pair, to) > travel)
        return;

    double error = bend + spin;
    if (depth >= MAX_DEPTH ||
        error <= (pair->inside ? INSIDE_ERROR_METRES : OUTSIDE_ERROR_METRES)) {
        bool is_final =
            pair->unconfirmed_chords == MAX_UNCONFIRMED_CHORDS || duration <= TIME_RESOLUTION;
        if (follow_chord(pair, from, to, is_final))
            return;
        pair->unconfirmed_chords++;
    }
    sample middle;
    take_sample(pair, from->time + duration / 2, &middle);
    sweep_slice(pair, from, &middle, depth + 1);
    sweep_slice(pair, &middle, to, depth + 1);
}

uint32_t tl_turning_sweep_run(const tl_turning_sweep *turning)
{
    const tl_body *bodies[] = {turning->sweep.volume, turning->sweep.visitor};
    turning_pair pair = {
        turning, {bodies[0]->shape, bodies[1]->shape}, .inside = turning->sweep.inside};
    double rates[2], surface_speeds[2];
    bool is_upright[2];
    for (int i = 0; i < 2; i++) {
        tl_curve curve = tl_first_curve(turning->tracks[i]);
        is_upright[i] = !curve.tilts && tl_is_yaw_only(bodies[i]->pose.rot, bodies[i]->shape->up);
        tl_turn_radii radii = tl_shape_turn_radii(bodies[i]->shape, is_upright[i]);
        rates[i] = curve.turn_rate;
        surface_speeds[i] = rates[i] * radii.surface;
        pair.acceleration += curve.acceleration + tl_turn_acceleration(rates[i], radii.centre);
    }
    if (pair.acceleration + surface_speeds[0] + surface_speeds[1] == 0)
        return 0;

    /* The frame turns with the body for which that leaves less spin to the other. */
    double spin_speeds[2];
    for (int i = 0; i < 2; i++)
        spin_speeds[i] =
            surface_speeds[i] == 0
                ? surface_speeds[!i]
                : (rates[0] + rates[1]) *
                      tl_shape_turn_radii(pair.shapes[!i], is_upright[0] && is_upright[1]).surface;
    pair.fixed = spin_speeds[1] < spin_speeds[0];
    pair.spin_speed = spin_speeds[pair.fixed];
    pair.frame_rate = surface_speeds[pair.fixed] > 0 ? rates[pair.fixed] : 0;
    sample from, to;
    take_sample(&pair, turning->from, &from);
    take_sample(&pair, turning->to, &to);
    sweep_slice(&pair, &from, &to, 0);
    return pair.tests;
}
