if(PAPI_FOUND)
  ssrt_add_module(hwc hwc.c)
  target_link_libraries(ssrt_hwc PRIVATE settings)
endif()
