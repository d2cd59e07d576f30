# The builds of scripts/sanitize and scripts/fuzz. C programs stay as they are: they are what the tests record.

set(CLEW_SANITIZE "" CACHE STRING "address (with undefined behaviour and libFuzzer; needs Clang) or thread (needs GCC)")

if(NOT CLEW_SANITIZE)
  return()
elseif(CLEW_SANITIZE STREQUAL address)
  set(clew_sanitizers -fsanitize=address,undefined)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-gline-tables-only;-fno-sanitize-recover=all>")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(CLEW_SANITIZE STREQUAL thread)
  set(clew_sanitizers -fsanitize=thread)
  add_compile_options(-g1)
else()
  message(FATAL_ERROR "CLEW_SANITIZE is address or thread, not ${CLEW_SANITIZE}")
endif()
add_compile_options(-w $<$<COMPILE_LANGUAGE:CXX>:${clew_sanitizers}>)
add_link_options($<$<LINK_LANGUAGE:CXX>:${clew_sanitizers}>)

# Optimising instrumented code takes three times as long, and pays only where the tests spend their time.
function(clew_tune_sanitized_targets)
  foreach(target clew_base clew_packed clew_trace clew_file clew_matcher)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
  target_compile_options(clew_oracle PRIVATE -O1 -fno-sanitize=all)
  if(CLEW_SANITIZE STREQUAL address)
    foreach(target clew_packed clew_trace clew_file clew_grammar clew_matcher clew_query fuzz_clew_file fuzz_patterns)
      target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
  else()
    target_compile_options(clew_mpi PRIVATE -O0) # Optimised, it is inlined into each of its wrappers.
  endif()
endfunction()
cmake_language(DEFER CALL clew_tune_sanitized_targets)
