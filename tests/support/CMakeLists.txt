clew_layer(clew_test_support faulty_run.cpp gpu.cpp notation.cpp shell.cpp)
target_link_libraries(clew_test_support PUBLIC clew_trace)

clew_layer(clew_thread_team thread_team.cpp)
target_link_libraries(clew_thread_team PUBLIC clew_ranks)
