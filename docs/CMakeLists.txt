# Installs the manual, and the man pages that are made from it.
install(DIRECTORY ./ DESTINATION share/doc/ssrt/docs FILES_MATCHING PATTERN *.md PATTERN *.png)
install(FILES ../README.md ../CONTRIBUTING.md DESTINATION share/doc/ssrt)
install(DIRECTORY ../examples DESTINATION share/doc/ssrt)

find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
  message(STATUS "Left out: the man pages (install lowdown)")
  return()
endif()

function(man_page name section source summary)
  set(page ${PROJECT_BINARY_DIR}/share/man/man${section}/${name}.${section})
  set(script ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
  add_custom_command(OUTPUT ${page} DEPENDS ${source} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLOWDOWN=${LOWDOWN} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source}
            -DPAGE=${page} -DNAME=${name} -DSECTION=${section} -DSUMMARY=${summary}
            -DVERSION=${PROJECT_VERSION} -P ${script})
  add_custom_target(man_${name} ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION share/man/man${section})
endfunction()

man_page(speedshop 1 guide/overview.md "performance experiments on unmodified programs")
man_page(ssrun 1 reference/ssrun.md "run a program under a performance experiment")
man_page(prof 1 reference/prof.md "report on experiment files")
man_page(ssdump 1 reference/ssdump.md "print or check the records of experiment files")
man_page(ssusage 1 reference/ssusage.md "run a command and print the resources that it used")
man_page(ssaggregate 1 reference/ssaggregate.md "merge experiment files into one that reads anywhere")
man_page(sscompare 1 reference/sscompare.md "compare runs, check a change, or study scaling")
man_page(ssapi 3 reference/api.md "mark phases and steer an experiment from within a program")
