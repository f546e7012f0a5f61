ssrt_add_module(sample sample.c)
