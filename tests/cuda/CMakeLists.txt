clew_test(cuda GPU
  SOURCES cuda_run.cpp examples_test.cpp recorder_test.cpp scenarios_test.cpp translator_test.cpp
  LIBRARIES clew_formats clew_matcher)
clew_expose(test_cuda PRIVATE tests/cuda)
add_dependencies(test_cuda clew)

if(TARGET clew_cuda)
  set(CUDAToolkit_ROOT ${CLEW_CUDA_TOOLKIT})
  find_package(CUDAToolkit REQUIRED)
  add_executable(cuda_scenario scenarios.cu per_thread.cpp)
  clew_expose(cuda_scenario PRIVATE examples)
  target_compile_options(cuda_scenario PRIVATE -g)
  target_link_libraries(cuda_scenario PRIVATE CUDA::cupti)

  add_executable(cuda_two_stores two_stores.cpp)
  target_link_libraries(cuda_two_stores PRIVATE clew_cbst CUDA::toolkit)
  target_link_options(cuda_two_stores PRIVATE LINKER:--wrap=cudaMemcpyAsync)

  find_package(MPI REQUIRED COMPONENTS C)
  add_executable(cuda_marked_ranks marked_ranks.c)
  target_link_libraries(cuda_marked_ranks PRIVATE MPI::MPI_C CUDA::toolkit ${CMAKE_DL_LIBS})

  clew_warnings(cuda_marked_ranks)
  clew_warnings(cuda_scenario)
  clew_warnings(cuda_two_stores)

  target_compile_definitions(test_cuda PRIVATE CLEW_RECORDS_CUDA)
  add_dependencies(test_cuda cuda_marked_ranks cuda_scenario cuda_two_stores
    early_send early_send_fixed missing_wait missing_wait_fixed)
endif()
