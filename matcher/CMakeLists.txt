clew_layer(clew_matcher
  check.cpp
  explain.cpp
  patterns.cpp
  causality/common_past.cpp
  causality/future.cpp
  causality/ordered.cpp
  causality/path.cpp
  causality/precedence.cpp
  compile/annotate.cpp
  compile/context.cpp
  compile/emit.cpp
  compile/expectations.cpp
  compile/fields.cpp
  compile/formulas.cpp
  compile/names.cpp
  compile/plans.cpp
  compile/questions.cpp
  compile/refusals.cpp
  compile/resolve.cpp
  compile/spelling.cpp
  compile/text_tests.cpp
  compile/values.cpp
  compile/warnings.cpp
  engine/class_scan.cpp
  engine/cpu_engine.cpp
  engine/engine.cpp
  engine/forecast.cpp
  engine/give_up.cpp
  engine/key_scan.cpp
  engine/lane_fields.cpp
  engine/lane_values.cpp
  engine/lanes.cpp
  engine/lister.cpp
  engine/local_loops.cpp
  engine/lockstep.cpp
  engine/routes.cpp
  follow/backlog.cpp
  follow/match_watch.cpp
  follow/pairing_watch.cpp
  follow/reach.cpp
  follow/watch.cpp
  program/columns.cpp
  program/doubted_classes.cpp
  tree/copies.cpp
  tree/host_chain.cpp
  tree/named_matches.cpp
  tree/orders.cpp
  tree/process_sets.cpp
  tree/pt_search.cpp)
target_link_libraries(clew_matcher PUBLIC clew_grammar clew_trace)
if(CLEW_CUDA)
  target_sources(clew_matcher PRIVATE engine/cuda_engine.cu)
endif()
# In one unit with the rest, the engines' loops would meet the compiler's limits on inlining.
set_source_files_properties(engine/cpu_engine.cpp engine/lane_fields.cpp engine/lane_values.cpp engine/lockstep.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(query)
add_subdirectory(diagnose)
add_subdirectory(survey)
add_subdirectory(ranks)
