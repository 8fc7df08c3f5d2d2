// Right, but returns while its own stream still works. That work is waited for, and timed.
#include "course.h"

void solve(const unsigned* in, unsigned* out, int n) {
    static cudaStream_t side;
    if (!side) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    rank_sort(in, out, n, side);
}
