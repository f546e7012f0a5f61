/* What -otf2 does in a build without the OTF2 library. */
#include "prof/export/trace_exports.h"

bool otf2_check(const char *folder, struct error *error) {
    (void)folder;
    return error_set(error, "this prof was built without OTF2; install libotf2-trace-dev (OTF2 3.0 "
                            "or later) and build it again, or use -paje or -perfetto");
}

bool otf2_write(const struct view *view, const char *folder, struct error *error) {
    (void)view;
    return otf2_check(folder, error);
}
