# Debian's otf2.pc names a library that does not exist, so the files are looked for directly.
find_path(OTF2_INCLUDE_DIR otf2/otf2.h)
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2)
if(OTF2_INCLUDE_DIR)
  file(STRINGS ${OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h recent
       REGEX "define OTF2_VERSION_MAJOR +[3-9]")
endif()
option(SSRT_OTF2 "Build prof -otf2 if the OTF2 library is found" ON)

if(SSRT_OTF2 AND OTF2_LIBRARY AND recent)
  message(STATUS "prof -otf2 uses ${OTF2_LIBRARY}")
  target_sources(prof_reports PRIVATE archive.c definitions.c events.c)
  target_include_directories(prof_reports SYSTEM PRIVATE ${OTF2_INCLUDE_DIR})
  target_link_libraries(prof_reports PRIVATE ${OTF2_LIBRARY} m)
  # A site's own OTF2 is often outside the loader's path.
  set_target_properties(prof PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
else()
  message(STATUS "Left out: prof -otf2. To have it, install libotf2-trace-dev (OTF2 3.0 or later), "
                 "or name its prefix in CMAKE_PREFIX_PATH.")
  target_sources(prof_reports PRIVATE absent.c)
endif()
