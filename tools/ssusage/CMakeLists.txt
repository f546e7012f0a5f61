# It finds and starts a command as ssrun does.
ssrt_add_command(ssusage main.c ${PROJECT_SOURCE_DIR}/ssrun/program.c)
target_link_libraries(ssusage PRIVATE common settings)
