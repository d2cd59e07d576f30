find_package(MPI REQUIRED COMPONENTS C)
add_executable(blocking_messages blocking_messages.c)
target_link_libraries(blocking_messages PRIVATE MPI::MPI_C)
clew_warnings(blocking_messages)

clew_layer(clew_otf2_writer otf2_writer.cpp)
target_link_libraries(clew_otf2_writer PUBLIC ${CLEW_OTF2_LIBRARY})

clew_test(formats
  SOURCES chrome_test.cpp clew_file_test.cpp csv_test.cpp export_test.cpp halo_test.cpp imported.cpp jsonl_test.cpp
    nsight_test.cpp otf2_test.cpp output_file_test.cpp public_traces_test.cpp pytorch_test.cpp samples.cpp
    shiviz_test.cpp trace_io_test.cpp whole_number_test.cpp
  LIBRARIES clew_formats clew_otf2_writer ${CLEW_SQLITE_LIBRARY})
clew_expose(test_formats PRIVATE tests/unit/formats)
add_dependencies(test_formats clew blocking_messages)

add_test(NAME formats_on_public_traces COMMAND test_formats ${clew_needs_cases} "[public]")
set_tests_properties(formats_on_public_traces PROPERTIES SKIP_RETURN_CODE 77)
