// Exceeds a limit: it prints without end.
#include <cstdio>

void solve(const unsigned*, unsigned*, int n) {
    while (n > 0) printf("sorting %d keys\n", n);
}
