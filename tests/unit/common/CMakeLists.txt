ssrt_add_unit_tests(common)
