find_package(ZLIB REQUIRED)
ssrt_add_unit_tests(format ZLIB::ZLIB)
