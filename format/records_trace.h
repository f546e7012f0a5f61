/* The records of a trace, in the notation of records.h: types 48 to 63. */
#ifndef FORMAT_RECORDS_TRACE_H
#define FORMAT_RECORDS_TRACE_H

#define FORMAT_RECORDS_TRACE(X)

#endif
