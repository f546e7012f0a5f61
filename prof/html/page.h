/* The HTML report: one file that holds the page of prof/html/ and the figures that it shows. */
#ifndef PROF_HTML_PAGE_H
#define PROF_HTML_PAGE_H

#include "analysis/layout/list.h"

/* The profile must have been loaded with the option `segments`. */
bool html_write(const struct view *view, FILE *out, struct error *error);

#endif
