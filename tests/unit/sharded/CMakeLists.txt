clew_test(sharded GPU SOURCES algorithms_test.cpp array_test.cpp layouts.cpp LIBRARIES clew_sharded)
clew_expose(test_sharded PRIVATE tests/unit/sharded)
if(CLEW_CUDA)
  clew_join_cuda(test_sharded algorithms.cu caller_stream.cu)
  target_sources(test_sharded PRIVATE caller_stream_test.cpp)

  clew_test(gpu_room SOURCES pretend_gpus.cpp room_test.cpp LIBRARIES clew_sharded)
  clew_expose(test_gpu_room PRIVATE tests/unit/sharded)
  target_include_directories(test_gpu_room SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  foreach(call GetDevice SetDevice GetDeviceCount DeviceGetAttribute DeviceGetP2PAttribute StreamCreateWithFlags
      StreamSynchronize MemGetInfo MemPoolCreate MemPoolSetAttribute MemPoolSetAccess MemPoolTrimTo MallocFromPoolAsync
      FreeAsync GetDriverEntryPointByVersion)
    target_link_options(test_gpu_room PRIVATE LINKER:--wrap=cuda${call})
  endforeach()
else()
  target_sources(test_sharded PRIVATE algorithms.cu)
  set_source_files_properties(algorithms.cu PROPERTIES LANGUAGE CXX)
endif()
