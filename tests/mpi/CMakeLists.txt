find_package(MPI REQUIRED COMPONENTS C)

add_executable(mpi_scenario
  scenarios/collectives.c
  scenarios/faults.c
  scenarios/groups.c
  scenarios/main.c
  scenarios/messages.c
  scenarios/mocks.c
  scenarios/processes.c
  scenarios/waiting.c
)
target_link_libraries(mpi_scenario PRIVATE clew_header MPI::MPI_C)
clew_warnings(mpi_scenario)
target_compile_options(mpi_scenario PRIVATE -g)

clew_test(mpi
  SOURCES collectives_test.cpp events_test.cpp examples_test.cpp faults_test.cpp folder_test.cpp follow_test.cpp
    programs_test.cpp ranks_test.cpp record_test.cpp recorded.cpp waiting_test.cpp
  LIBRARIES clew_formats)
clew_expose(test_mpi PRIVATE tests/mpi)
add_dependencies(test_mpi clew mpi_scenario mpi_examples)
add_dependencies(test_mpi ring_shift ring_shift_fixed row_farm row_farm_fixed)
set_target_properties(mpi_scenario PROPERTIES UNITY_BUILD OFF ENABLE_EXPORTS ON)

# A test compiles it, as a user would. This target only tells clang-tidy how.
add_library(mpi_solver OBJECT EXCLUDE_FROM_ALL programs/solver.cpp)
target_link_libraries(mpi_solver PRIVATE clew_header MPI::MPI_C)
target_compile_definitions(mpi_solver PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_tests_properties(mpi PROPERTIES COST 300) # It mostly waits, so it starts first.
# Open MPI leaks in modules that it has unloaded by the end, so they cannot be suppressed by name.
set_tests_properties(mpi PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)

# Their ranks poll, and beside a busy test each message waits for a turn on a core.
add_test(NAME mpi_on_debian_programs COMMAND test_mpi ${clew_needs_cases} "[debian]")
set_tests_properties(mpi_on_debian_programs PROPERTIES RUN_SERIAL ON)
