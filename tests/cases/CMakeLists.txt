find_package(tomlplusplus REQUIRED)

clew_test(cases GPU SOURCES case_files.cpp cases_test.cpp LIBRARIES clew_differential)
clew_expose(test_cases PRIVATE tests/cases)
# Its headers alone, so that the program runs on a machine without the library.
target_include_directories(test_cases SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
