clew_test(cli GPU SOURCES
  check_test.cpp
  convert_test.cpp
  diagnose_hang_test.cpp
  diagnose_order_test.cpp
  diagnose_ranks_test.cpp
  diagnose_test.cpp
  endings_test.cpp
  faults.cpp
  follow_test.cpp
  gpu_test.cpp
  imports_test.cpp
  info_test.cpp
  limits_test.cpp
  match_test.cpp
  pt_chains_test.cpp
  pty.cpp
  repl_test.cpp
  survey_test.cpp
  usage_test.cpp
  LIBRARIES clew_diagnose clew_formats clew_thread_team
)
clew_expose(test_cli PRIVATE tests/cli)
add_dependencies(test_cli clew)
set_tests_properties(cli PROPERTIES COST 90) # The longest start first.
add_test(NAME cli_on_full_gpu COMMAND test_cli ${clew_needs_cases} "[fills_the_card]")
set_tests_properties(cli_on_full_gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu RUN_SERIAL ON)

if(CLEW_CUDA)
  find_package(CLI11 REQUIRED)
  add_executable(clew_on_full_gpu full_gpu.cpp $<TARGET_OBJECTS:clew>)
  get_target_property(libraries clew LINK_LIBRARIES)
  target_link_libraries(clew_on_full_gpu PRIVATE ${libraries})
  target_include_directories(clew_on_full_gpu SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  foreach(call DriverGetVersion FuncGetAttributes GetDevice MemGetInfo DeviceGetAttribute StreamCreateWithFlags MemPoolCreate
      MemPoolSetAttribute MallocFromPoolAsync)
    target_link_options(clew_on_full_gpu PRIVATE LINKER:--wrap=cuda${call})
  endforeach()
  clew_warnings(clew_on_full_gpu)
  add_dependencies(test_cli clew_on_full_gpu)
endif()
