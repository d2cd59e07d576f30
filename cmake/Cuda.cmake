# Turns the CUDA engine on where a toolkit is installed. Everything else builds without one.

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(clew_has_toolkit ON)
else()
  set(clew_has_toolkit OFF)
endif()
option(CLEW_CUDA "Build the CUDA engine" ${clew_has_toolkit})

# clew_join_cuda(<target> <source>...): compiles them as one unit, so that nvcc reads CUB's headers once. CMake's unity
# builds leave CUDA out.
function(clew_join_cuda target)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1\"\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT joined.cu CONTENT "${text}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/joined.cu)
endfunction()

if(CLEW_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # Machine code for Hopper, and PTX that the driver compiles for any other card since Turing.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
  # For scripts/lint. The compiler's own path does not tell: it may be a link or a wrapper outside the toolkit.
  set(CLEW_CUDA_TOOLKIT ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT} CACHE INTERNAL "The root of the CUDA Toolkit")
  # CMake 3.25 does not know that nvcc speaks C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  string(APPEND CMAKE_CUDA_FLAGS " --extended-lambda --expt-relaxed-constexpr")
endif()
