# Builds libssrt/stack with a mock of the rest of the runtime.
ssrt_sources(sources ${PROJECT_SOURCE_DIR}/libssrt/stack/*.c)
add_library(stack_alone STATIC runtime.c ${sources} ${PROJECT_SOURCE_DIR}/libssrt/base/id_table.c)
target_include_directories(stack_alone PRIVATE $<TARGET_PROPERTY:ssrt,INCLUDE_DIRECTORIES>)
target_compile_definitions(stack_alone PRIVATE $<TARGET_PROPERTY:ssrt,COMPILE_DEFINITIONS>)
target_link_libraries(stack_alone PUBLIC ${CMAKE_DL_LIBS})

# Two libraries that differ only in their paths and symbol tables.
foreach(name first second)
  add_library(stack_${name} MODULE ${PROJECT_SOURCE_DIR}/tests/programs/stacks/plugin.c)
  target_compile_definitions(stack_${name} PRIVATE NAME=${name})
  target_link_options(stack_${name} PRIVATE LINKER:--build-id=0x0123456789abcdef)
  target_compile_definitions(stack_alone PUBLIC PLUGIN_${name}="$<TARGET_FILE:stack_${name}>")
  add_dependencies(stack_alone stack_${name})
endforeach()

ssrt_add_unit_tests(stack_alone)
