// Does not compile.
#include "course.h"

void solve(const unsigned* in, unsigned* out, int n) { rank_sort(in, out, n) }
