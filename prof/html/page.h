/* The HTML report: one file that holds the page of prof/html/ and the figures that it shows. */
#ifndef PROF_HTML_PAGE_H
#define PROF_HTML_PAGE_H

#include "prof/render/view.h"

/* The profile must have its slices, whose lightest rows this may drop. */
bool html_write(const struct view *view, FILE *out, struct error *error);

#endif
