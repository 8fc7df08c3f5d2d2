// A stand-in for CUDA's runtime library, which hands a program's kernels to the PTX interpreter. It
// is plain C++, built against the headers of the nvcc that builds the program.
#include "interpreter/device.h"
#include "interpreter/kernels.h"
#include "interpreter/memory.h"
#include "interpreter/streams.h"
