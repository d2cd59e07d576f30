clew_layer(clew_trace
  blocks.cpp
  clocks.cpp
  counts.cpp
  cycles.cpp
  event.cpp
  event_sink.cpp
  notes.cpp
  on_cpu.cpp
  trace.cpp
  trace_builder.cpp
  validate.cpp
)
target_link_libraries(clew_trace PUBLIC clew_hypergraph clew_packed)
if(CLEW_CUDA)
  target_sources(clew_trace PRIVATE on_gpu.cu)
endif()
