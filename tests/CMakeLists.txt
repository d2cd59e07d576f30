find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  include_directories(BEFORE support/catch3 $<TARGET_PROPERTY:Catch2::Catch2,INTERFACE_INCLUDE_DIRECTORIES>)
  link_directories($<TARGET_FILE_DIR:Catch2::Catch2>) # conda-forge's needs the newer libstdc++ that lies beside it.
else()
  set(clew_needs_cases -w NoTests) # Catch2 3 fails by itself if no case was chosen.
endif()

set(clew_usual_cases "~[gpu]~[.]~[debian]")
if(CLEW_SANITIZE)
  string(APPEND clew_usual_cases "~[large]") # They would take most of the time.
endif()

# What scripts/sanitize builds. It runs the tests with the label "sanitized".
add_custom_target(sanitized_tests)

# clew_test(<name> [GPU] [UNSANITIZED] SOURCES <file>... LIBRARIES <target>...): a Catch2 program, as one CTest test. Its cases tagged
# [gpu] are a second test when GPU is given, which shows as skipped on a machine without one.
function(clew_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU;UNSANITIZED" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} clew_test_support Catch2::Catch2WithMain)
  target_compile_definitions(test_${name} PRIVATE CLEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  clew_warnings(test_${name})
  # Optimising Catch2's macros would double the build time.
  target_compile_options(test_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME ${name} COMMAND test_${name} ${clew_needs_cases} ${clew_usual_cases})
  if(NOT arg_UNSANITIZED)
    add_dependencies(sanitized_tests test_${name})
    set_tests_properties(${name} PROPERTIES LABELS sanitized)
  endif()
  if(arg_GPU)
    add_test(NAME ${name}_on_gpu COMMAND test_${name} ${clew_needs_cases} "[gpu]")
    # Programs that share a GPU take turns, which stretches the kernels whose recorded times some tests read.
    set_tests_properties(${name}_on_gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu RESOURCE_LOCK gpu)
  endif()
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(oracle)
add_subdirectory(cases)
add_subdirectory(follow)
add_subdirectory(cli)
add_subdirectory(api)
add_subdirectory(view)
add_subdirectory(docs)
add_subdirectory(mpi)
add_subdirectory(cuda)
add_subdirectory(install)
add_subdirectory(fuzz)
add_subdirectory(sanitize)
add_subdirectory(bench EXCLUDE_FROM_ALL)
