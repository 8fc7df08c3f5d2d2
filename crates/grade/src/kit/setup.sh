#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image. The emulator needs a C++ compiler.
set -euo pipefail
apt-get update
apt-get install -y g++ python3-venv
# nvcc needs no GPU. With it, submissions are compiled as for one, and their PTX is interpreted.
python3 -m venv /autograder/nvcc
/autograder/nvcc/bin/pip install 'cuda-toolkit[nvcc,cudart,cccl]==13.0.*'
chmod +x /autograder/source/compare
# This fails at once if the image's C library is older than the one that compare was built with.
/autograder/source/compare --version
