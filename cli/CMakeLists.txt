find_package(CLI11 REQUIRED)

add_subdirectory(report)

add_executable(clew
  main.cpp
  error_report.cpp
  follow.cpp
  libraries.cpp
  manual.cpp
  query.cpp
  ranks.cpp
  read_flags.cpp
  commands/check.cpp
  commands/convert.cpp
  commands/diagnose.cpp
  commands/events.cpp
  commands/generate.cpp
  commands/info.cpp
  commands/info_json.cpp
  commands/info_notes.cpp
  commands/info_summary.cpp
  commands/info_text.cpp
  commands/match.cpp
  commands/outline.cpp
  commands/query.cpp
  commands/record.cpp
  commands/record_run.cpp
  commands/repl.cpp
  commands/top.cpp
  repl/commands.cpp
  repl/completion.cpp
  repl/explorer_events.cpp
  repl/explorer_matches.cpp
  repl/help.cpp
  repl/line_editor.cpp
  repl/notebook.cpp
  repl/notebook_commands.cpp
  repl/session.cpp
  repl/shell.cpp
  repl/statement.cpp
  repl/taking_in.cpp
)
include(view/sources.cmake)
add_executable(clew::program ALIAS clew)
set_target_properties(clew PROPERTIES EXPORT_NAME program)
clew_expose(clew PRIVATE cli)
clew_warnings(clew)
target_link_libraries(clew PRIVATE clew_report clew_ranks CLI11::CLI11 ${CMAKE_DL_LIBS})
# Static where it can be, with what it needs, so that the program also runs on a machine without it.
find_library(EDIT_LIBRARY NAMES libedit.a edit REQUIRED)
target_link_libraries(clew PRIVATE ${EDIT_LIBRARY})
foreach(name tinfo bsd md)
  find_library(EDIT_${name}_LIBRARY NAMES lib${name}.a ${name})
  if(EDIT_LIBRARY MATCHES "\\.a$" AND EDIT_${name}_LIBRARY)
    target_link_libraries(clew PRIVATE ${EDIT_${name}_LIBRARY})
  endif()
endforeach()
add_dependencies(clew clew_job clew_mpi)
if(TARGET clew_cuda)
  add_dependencies(clew clew_cuda)
endif()
# Optimising the argument parser fully would triple its build time. But with -O0 it would give the whole program its
# unoptimised copies of the standard library's inline functions.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_compile_definitions(clew PRIVATE CLEW_VERSION="${PROJECT_VERSION}")
