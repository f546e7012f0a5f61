/* Gives a part access to the MPI library: its predefined handles, the functions that the part
 * itself calls, and everything that differs between the families. */
#ifndef LIBSSRT_CAPTURE_MPI_PART_LIBRARY_H
#define LIBSSRT_CAPTURE_MPI_PART_LIBRARY_H

#include "libssrt/capture/mpi/part.h"

#ifdef STANDARD_ABI
#include "libssrt/capture/mpi/standard_abi.h"
#else
#define OMPI_WANT_MPI_INTERFACE_WARNING 0
#include <mpi.h>
#endif

/* A part that was built against an MPI 3.1 mpi.h also serves the family's later versions, so it
 * needs this type. */
#if MPI_VERSION < 4
#ifdef OPEN_MPI
typedef struct ompi_instance_t *MPI_Session;
#else
typedef int MPI_Session;
#endif
#endif

/* The functions that the part calls. All are local, so none sends a message. They only get
 * arguments that one of the program's calls has just accepted, or that they cannot refuse, so they
 * never run an error handler. */
// clang-format off
#define LIBRARY_QUERIES(X)                                                                         \
    X(Cart_shift) X(Cartdim_get) X(Comm_group) X(Comm_rank) X(Comm_remote_group)                   \
    X(Comm_remote_size) X(Comm_size) X(Comm_test_inter) X(Dist_graph_neighbors_count)              \
    X(Error_class) X(Finalized) X(Get_library_version) X(Graph_neighbors_count) X(Group_compare)   \
    X(Group_free) X(Group_rank) X(Group_size) X(Group_translate_ranks) X(Initialized)              \
    X(Query_thread) X(Topo_test) X(Type_size_x) X(Win_get_group) X(Get_elements_x) X(Test_cancelled)
// clang-format on

#define LIBRARY_MEMBER(name) __typeof__(&PMPI_##name) name;

struct library {
    struct mpi_host host;
    bool one_at_a_time;    /* no two threads can be in MPI at once */
    bool ticks_are_cycles; /* ssrt_ticks_are_cycles, where it takes one load less */
    MPI_Comm world, self, no_comm;
    MPI_Request no_request, complete_request;
    MPI_Op no_op;
    MPI_Datatype no_type; /* only in Open MPI */
    LIBRARY_QUERIES(LIBRARY_MEMBER)
    int (*Group_from_session_pset)(MPI_Session, const char *, MPI_Group *); /* may be NULL */
};

extern struct library library __attribute__((visibility("hidden")));

bool library_start(const struct mpi_host *host);

#ifdef OPEN_MPI

enum { LIBRARY_MARKS_SHARED_REQUESTS = true }; /* request_is_shared() knows them all */
enum { LIBRARY_HIDES_HANDLED_ERRORS = false };

static inline uint64_t status_bytes(const MPI_Status *status) {
    return status->_ucount;
}

static inline bool status_cancelled(const MPI_Status *status) {
    return status->_cancelled;
}

/* Whether this is the one handle that all operations share if they complete immediately. */
static inline bool request_is_shared(MPI_Request request) {
    return request == library.complete_request;
}

#elif defined(STANDARD_ABI)

enum { LIBRARY_MARKS_SHARED_REQUESTS = false };
enum { LIBRARY_HIDES_HANDLED_ERRORS = true }; /* the library may be MPICH */

static inline uint64_t status_bytes(const MPI_Status *status) {
    MPI_Count bytes = 0;
    library.Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

static inline bool status_cancelled(const MPI_Status *status) {
    int cancelled = false;
    library.Test_cancelled(status, &cancelled);
    return cancelled;
}

/* Nothing in a handle says that it is shared; request_superseded() finds that out. */
static inline bool request_is_shared(MPI_Request request) {
    (void)request;
    return false;
}

#else

enum { LIBRARY_MARKS_SHARED_REQUESTS = false };
enum { LIBRARY_HIDES_HANDLED_ERRORS = true }; /* see handlers.h */

static inline uint64_t status_bytes(const MPI_Status *status) {
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
           (unsigned)status->count_lo;
}

static inline bool status_cancelled(const MPI_Status *status) {
    return status->count_hi_and_cancelled & 1;
}

/* Operations that complete immediately share built-in handles. The top two bits mark a handle as
 * built in, as they do in MPI_COMM_WORLD. */
static inline bool request_is_shared(MPI_Request request) {
    return (unsigned)request >> 30 == (unsigned)MPI_COMM_WORLD >> 30;
}

#endif

#endif
