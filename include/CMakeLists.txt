foreach(file api.h speedshop.f90)
  configure_file(SpeedShop/${file} SpeedShop/${file} COPYONLY)
  install(FILES SpeedShop/${file} DESTINATION include/SpeedShop)
endforeach()

if(CMAKE_Fortran_COMPILER)
  add_library(fortran_module OBJECT SpeedShop/speedshop.f90)
  set_target_properties(fortran_module PROPERTIES
    Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/speedshop.mod DESTINATION include)
else()
  message(STATUS "Left out: the compiled Fortran module (install gfortran)")
endif()
