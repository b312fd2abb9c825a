// Lets the benchmark stop meshoptimizer at a count of triangles, and measure what it kept.
#include <meshoptimizer.h>

extern "C" size_t simplify(unsigned *out, const unsigned *corners, size_t triangles, const float *points,
                           size_t count, size_t wanted) {
    return meshopt_simplify(out, corners, 3 * triangles, points, count, 12, 3 * wanted, 1.f, 0, nullptr) / 3;
}
