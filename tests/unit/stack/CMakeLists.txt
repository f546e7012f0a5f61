# Builds libssrt/stack with a mock of the rest of the runtime.
get_target_property(sources ssrt SOURCES)
list(FILTER sources INCLUDE REGEX "/libssrt/stack/(python/)?[^/]*$")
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

# The reader of unwind tables is for aarch64, but only x86-64 can single-step a test through every
# instruction. Its functions take the place of the library's.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(stack_test_cfi_reader test_walk.c ${PROJECT_SOURCE_DIR}/libssrt/stack/cfi_reader.c)
  target_link_libraries(stack_test_cfi_reader PRIVATE PkgConfig::CMOCKA stack_alone)
  add_test(NAME stack_test_cfi_reader COMMAND stack_test_cfi_reader)
endif()
