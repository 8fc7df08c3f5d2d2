#include "network.cuh"
#include <vector>

namespace course {
std::vector<double> sorted(const std::vector<double>& keys) {
    std::vector<double> result = keys;
    network_sort(result.data(), result.size());
    return result;
}
} // namespace course
