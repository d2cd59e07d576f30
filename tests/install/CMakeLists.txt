clew_test(install UNSANITIZED SOURCES editors_test.cpp install_test.cpp LIBRARIES clew_grammar)
target_compile_definitions(test_install PRIVATE CLEW_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(test_install clew_api clew_manual)

add_test(NAME install_by_fetching COMMAND test_install ${clew_needs_cases} "[fetch]")
set_tests_properties(install_by_fetching PROPERTIES COST 200) # The longest start first.
