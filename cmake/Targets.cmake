# How each kind of target is built and installed. The build tree is laid out like an installation,
# and every part finds the others relative to itself, so either can be used in place or moved.

set(SSRT_LIBDIR lib CACHE STRING "Folder of the libraries, relative to the prefix")
set(SSRT_MODULEDIR ${SSRT_LIBDIR}/ssrt)

# A command in bin/, with its bash completion.
function(ssrt_add_command name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_compile_definitions(${name} PRIVATE SSRT_LIBDIR="${SSRT_LIBDIR}")
  install(TARGETS ${name} RUNTIME DESTINATION bin)
  install(FILES ${PROJECT_SOURCE_DIR}/completion/ssrt.bash RENAME ${name}
          DESTINATION share/bash-completion/completions)
endfunction()

# A shared object that is loaded into the measured program. It is bound at once, because lazy
# binding inside a signal handler overflows small stacks, and it is never unloaded. libc.c keeps
# its calls of the C library away from other tools.
function(ssrt_in_process name folder rpath)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${rpath})
  target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/libssrt/base/libc.c)
  target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/libssrt/base/own_code.c)
  target_compile_options(${name} PRIVATE -fasynchronous-unwind-tables -U_FORTIFY_SOURCE)
  target_link_options(${name} PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,--as-needed)
endfunction()

# For a shared object that uses HOOK_SINCE, or that hooks functions of librt or libanl. Before glibc
# 2.34 those are libraries of their own, and the hooks find a function only if its library is loaded.
include(CheckFunctionExists)
check_function_exists(getaddrinfo_a SSRT_GLIBC_IS_ONE_LIBRARY)
function(ssrt_hook_any_glibc name)
  set(versions ${PROJECT_SOURCE_DIR}/libss/exports.map)
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${versions})
  target_link_options(${name} PRIVATE "LINKER:--version-script=${versions}")
  if(NOT SSRT_GLIBC_IS_ONE_LIBRARY)
    target_link_libraries(${name} PRIVATE -Wl,--no-as-needed rt anl -Wl,--as-needed)
  endif()
endfunction()

# A capture module, or a part of one: lib/ssrt/ssrt_NAME.so, as the target ssrt_NAME.
function(ssrt_add_module name)
  add_library(ssrt_${name} MODULE ${ARGN})
  set_target_properties(ssrt_${name} PROPERTIES PREFIX "")
  ssrt_in_process(ssrt_${name} ${SSRT_MODULEDIR} "$ORIGIN/..")
  target_link_libraries(ssrt_${name} PRIVATE ssrt)
  install(TARGETS ssrt_${name} LIBRARY DESTINATION ${SSRT_MODULEDIR})
endfunction()

# A folder's sources: adding a file needs no edit here.
macro(ssrt_sources variable)
  file(GLOB ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()
