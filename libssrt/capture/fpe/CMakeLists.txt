if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(STATUS "Left out: the fpe experiment, which needs x86-64")
  return()
endif()
ssrt_sources(sources *.c)
ssrt_add_module(fpe ${sources} ../jumps.c)
# The hooks find libm's functions with dlsym, so the linker must not drop libm as unused.
target_link_libraries(ssrt_fpe PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed m -Wl,--as-needed)
