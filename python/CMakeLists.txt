# The module `ssrt`. ssrun puts its folder on PYTHONPATH.
foreach(file __init__.py py.typed)
  configure_file(ssrt/${file} ${PROJECT_BINARY_DIR}/${SSRT_MODULEDIR}/python/ssrt/${file} COPYONLY)
  install(FILES ssrt/${file} DESTINATION ${SSRT_MODULEDIR}/python/ssrt)
endforeach()
