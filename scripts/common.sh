# What the scripts share. Sourcing it moves to the project's root.
# shellcheck shell=bash

cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.." || exit
PATH=$PATH:/usr/local/cuda/bin
build=build
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# configure [CMAKE_OPTION...]
configure() {
  local generator=(-G Ninja)
  [[ ! -f $build/CMakeCache.txt ]] || generator=() # A folder that was configured by hand keeps its generator.
  cmake -S . -B "$build" "${generator[@]}" --log-level=WARNING "$@"
}

# compile [--target NAME...]
# shellcheck disable=SC2120 # Most callers give no argument.
compile() { cmake --build "$build" --parallel "$jobs" "$@"; }

# Threads that spin while they wait would take the cores of the tests beside them.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}

# run_tests [CTEST_OPTION...]: one more at a time than there are cores, since the MPI tests mostly wait.
# shellcheck disable=SC2120 # Not every caller gives an argument.
run_tests() { ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel $((jobs + 1)) "$@"; }

# Clang uses the distribution's default OpenMP, since installing its own would remove EZTrace.
clang_openmp_headers() { dirname "$(compgen -G '/usr/lib/llvm-*/lib/clang/*/include/omp.h' | tail -n 1)"; }

# Turns to the build for AddressSanitizer, UndefinedBehaviorSanitizer and libFuzzer. Given GCC's OpenMP library, Clang
# runs parallel loops on one thread, so a fuzzer's seed repeats its run.
configure_for_address() {
  build=build/address
  CC=clang-19 CXX=clang++-19 CXXFLAGS="-idirafter$(clang_openmp_headers)" \
    configure -DCLEW_SANITIZE=address -DCLEW_CUDA=OFF -DCMAKE_BUILD_TYPE=None -DOpenMP_CXX_FLAGS=-fopenmp=libgomp \
    -DOpenMP_CXX_LIB_NAMES=gomp -DOpenMP_gomp_LIBRARY="$(gcc -print-file-name=libgomp.so)"
}
