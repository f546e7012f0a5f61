#include "libss/next.h"

NEXT_DEFINE(extern, NEXT_FUNCTIONS)
