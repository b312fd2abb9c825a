/* Cellular (Worley) noise, for rocks.lua. Space is cut into cubes, each holds one site, and a
 * point's cell is that of the nearest site.
 *
 *     cc -O2 -shared -fPIC cells.c -o cells.so -lm
 */
#include <math.h>

#include "drumlin_plugin.h"

typedef struct {
    double x, y, z;
} Point;

typedef struct {
    double nearest, second; /* Distances to the two nearest sites, in cell sizes. */
    double tone;            /* From 0 to 1, and the same all over a cell. */
} Sample;

/* Further out, a double has too few digits left for the place inside a cube. */
static const double MAX_CUBES = 1e12;

/* The two nearest sites are at most two cubes away. Near cubes come first, to rule out the rest. */
enum { STEP_COUNT = 5 };
static const int STEPS[STEP_COUNT] = {0, -1, 1, -2, 2};

/* SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* One of the four numbers from 0 to 1 that a hash holds. */
static double share(uint64_t hash, int which) {
    return (double)((hash >> (16 * which)) & 0xffff) / 0xffff;
}

static double square(double value) {
    return value * value;
}

/* Along one axis, from a place inside a cube to the cube that is `step` further on. */
static double gap(double inside, int step) {
    return step > 0 ? step - inside : step < 0 ? inside - step - 1 : 0;
}

static uint64_t with_cube(uint64_t hash, double corner, int step) {
    return mix(hash ^ (uint64_t)((int64_t)corner + step));
}

static Sample sample_at(Point point, double jitter, uint64_t seed) {
    const Point corner = {floor(point.x), floor(point.y), floor(point.z)};
    const Point inside = {point.x - corner.x, point.y - corner.y, point.z - corner.z};
    double nearest = INFINITY, second = INFINITY, tone = 0; /* Distances are squared. */
    for (int i = 0; i < STEP_COUNT; i++) {
        for (int j = 0; j < STEP_COUNT; j++) {
            const double across = square(gap(inside.x, STEPS[i])) + square(gap(inside.y, STEPS[j]));
            if (across >= second) continue;
            const uint64_t column = with_cube(with_cube(seed, corner.x, STEPS[i]), corner.y, STEPS[j]);
            for (int k = 0; k < STEP_COUNT; k++) {
                if (across + square(gap(inside.z, STEPS[k])) >= second) continue;
                const uint64_t hash = with_cube(column, corner.z, STEPS[k]);
                const double distance = square(STEPS[i] + 0.5 + jitter * (share(hash, 0) - 0.5) - inside.x) +
                                        square(STEPS[j] + 0.5 + jitter * (share(hash, 1) - 0.5) - inside.y) +
                                        square(STEPS[k] + 0.5 + jitter * (share(hash, 2) - 0.5) - inside.z);
                if (distance < nearest) {
                    second = nearest;
                    nearest = distance;
                    tone = share(hash, 3);
                } else if (distance < second) {
                    second = distance;
                }
            }
        }
    }
    return (Sample){sqrt(nearest), sqrt(second), tone};
}

static const DrumlinParam WORLEY_PARAMS[] = {
    {"points", DRUMLIN_INPUT, sizeof(Point)},
    {"samples", DRUMLIN_OUTPUT, sizeof(Sample)},
    {"size", DRUMLIN_NUMBER, 0},
    {"jitter", DRUMLIN_NUMBER, 0},
    {"seed", DRUMLIN_NUMBER, 0},
};

static int worley(const DrumlinCall *call, const DrumlinArgument *arguments) {
    const Point *points = arguments[0].data;
    Sample *samples = arguments[1].data;
    const size_t count = arguments[0].bytes / sizeof(Point);
    const double size = arguments[2].number, jitter = arguments[3].number, seed = arguments[4].number;

    /* Each test is one that NaN fails. */
    if (arguments[1].bytes / sizeof(Sample) != count) return call->fail(call, "there must be one sample for each point");
    if (!(size > 0)) return call->fail(call, "the size must be above 0");
    if (!(jitter >= 0 && jitter <= 1)) return call->fail(call, "the jitter must be from 0 to 1");
    if (!(fabs(seed) < 0x1p63)) return call->fail(call, "the seed must fit in 64 bits");

    const uint64_t seed_hash = mix((uint64_t)(int64_t)seed);
    for (size_t index = 0; index < count; index++) {
        if (index % 4096 == 0 && call->progress(call, (double)index / (double)count)) return 0;
        const Point point = {points[index].x / size, points[index].y / size, points[index].z / size};
        if (!(fabs(point.x) + fabs(point.y) + fabs(point.z) < MAX_CUBES)) {
            return call->fail(call, "a point is not finite, or too far out for cells of this size");
        }
        samples[index] = sample_at(point, jitter, seed_hash);
    }
    return 0;
}

static const DrumlinFunction FUNCTIONS[] = {
    {"worley", worley, DRUMLIN_LIST(WORLEY_PARAMS)},
};

const DrumlinPlugin drumlin_plugin = {DRUMLIN_ABI_VERSION, DRUMLIN_LIST(FUNCTIONS)};
