// It puts negative keys last.
#include "network.cuh"
#include <cstdio>
#include <vector>

int main() {
    int n;
    if (std::scanf("%d", &n) != 1) return 1;
    std::vector<int> keys(n);
    for (int& key : keys)
        if (std::scanf("%d", &key) != 1) return 1;
    network_sort(reinterpret_cast<unsigned*>(keys.data()), n);
    for (const int key : keys) std::printf("%d\n", key);
}
