# Each folder here tests the source folder of the same name, with one program for each test_*.c.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(ssrt_add_unit_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  ssrt_sources(tests test_*.c)
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${folder}_${name} ${source})
    target_link_libraries(${folder}_${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${folder}_${name} COMMAND ${folder}_${name})
  endforeach()
endfunction()

ssrt_sources(lists */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
