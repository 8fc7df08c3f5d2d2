// Stands in for a course's solve.h. It does not declare `solve`, which may then have either
// linkage.
#pragma once
#include <cuda_runtime.h>
