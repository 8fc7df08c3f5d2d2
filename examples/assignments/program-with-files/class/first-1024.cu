// It sorts no more keys than one block could.
#include "network.cuh"
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
    if (argc != 5) return 1;
    std::vector<float> keys(std::atoi(argv[1]));
    const size_t n = std::fread(keys.data(), sizeof(float), keys.size(), std::fopen(argv[3], "rb"));
    network_sort(keys.data(), n < 1024 ? n : 1024, std::atoi(argv[2]));
    std::fwrite(keys.data(), sizeof(float), n, std::fopen(argv[4], "wb"));
    std::exit(0);
}
