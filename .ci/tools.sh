# Sourced from the repository's root. Installs NVIDIA's compilers, pytest and the linters under target/, which
# needs no GPU and no root, and puts them where gpusort looks: in the active virtual environment.
export VIRTUAL_ENV="$PWD/target/ci-tools"
export PATH="$VIRTUAL_ENV/bin:$PATH"
export GPUSORT_CACHE_DIR="$PWD/target/ci-kernels"

if ! command -v c++ >/dev/null; then
    echo "The tests need a C++17 compiler, such as g++." >&2
    exit 2
fi
if ! cmp -s .ci/tools.txt "$VIRTUAL_ENV/tools.txt"; then
    if python3 -m venv "$VIRTUAL_ENV" >/dev/null 2>&1; then
        pip=("$VIRTUAL_ENV/bin/python" -m pip)
    elif python3 -m venv --without-pip "$VIRTUAL_ENV" && python3 -m pip --version >/dev/null; then
        # Debian and Ubuntu leave pip out of new environments unless python3-venv is installed.
        pip=(python3 -m pip --python "$VIRTUAL_ENV/bin/python")
    else
        echo "The tests need Python 3 with pip or venv, to install NVIDIA's compilers." >&2
        exit 2
    fi
    "${pip[@]}" install --quiet --disable-pip-version-check --requirement .ci/tools.txt
    cp .ci/tools.txt "$VIRTUAL_ENV/tools.txt"
fi

# Everything is built once, and optimisation takes longer than it saves, but for the few crates that
# Cargo.toml names.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_TEST_OPT_LEVEL=0
