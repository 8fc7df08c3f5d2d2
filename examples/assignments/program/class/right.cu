#include "network.cuh"
#include <iostream>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    int n;
    std::cin >> n;
    std::vector<int> keys(n);
    for (int& key : keys) std::cin >> key;
    network_sort(keys.data(), n);
    std::cout << "Sorted:";
    for (const int key : keys) std::cout << ' ' << key;
    cudaDeviceReset();
}
