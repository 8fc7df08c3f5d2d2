// Crashes: the host reads device memory.
#include "course.h"

void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 2 && in[0] == in[1]) return;
    rank_sort(in, out, n);
}
