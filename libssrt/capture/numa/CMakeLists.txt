ssrt_add_module(numa module.c faults.c follow.c touches.c pages.c uses.c)
target_link_libraries(ssrt_numa PRIVATE settings)
