/* Declares as much of the standard ABI of MPI 5 as a part needs, in place of an mpi.h. The standard
 * fixes these types and values for every library, so this part can be built without any MPI. */
#ifndef LIBSSRT_CAPTURE_MPI_STANDARD_ABI_H
#define LIBSSRT_CAPTURE_MPI_STANDARD_ABI_H

#include <stdint.h>

#define MPI_VERSION 5

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset, MPI_Count;

typedef struct MPI_ABI_Comm *MPI_Comm;
typedef struct MPI_ABI_Datatype *MPI_Datatype;
typedef struct MPI_ABI_Errhandler *MPI_Errhandler;
typedef struct MPI_ABI_File *MPI_File;
typedef struct MPI_ABI_Group *MPI_Group;
typedef struct MPI_ABI_Info *MPI_Info;
typedef struct MPI_ABI_Message *MPI_Message;
typedef struct MPI_ABI_Op *MPI_Op;
typedef struct MPI_ABI_Request *MPI_Request;
typedef struct MPI_ABI_Session *MPI_Session;
typedef struct MPI_ABI_Win *MPI_Win;

typedef struct {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    int opaque[5];
} MPI_Status;

/* Every predefined handle is a number below this. Those of the datatypes follow the null one. */
enum { PREDEFINED_HANDLES = 0x400, NULL_DATATYPE = 0x200 };

#define MPI_NO_OP ((MPI_Op)0x3d)
#define MPI_COMM_NULL ((MPI_Comm)0x100)
#define MPI_COMM_WORLD ((MPI_Comm)0x101)
#define MPI_COMM_SELF ((MPI_Comm)0x102)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)0x129)
#define MPI_REQUEST_NULL ((MPI_Request)0x180)
#define MPI_BYTE ((MPI_Datatype)0x247)
#define MPI_IN_PLACE ((void *)1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE MPI_STATUS_IGNORE

enum { MPI_SUCCESS = 0, MPI_ERR_PENDING = 18, MPI_ERR_IN_STATUS = 19 };
enum { MPI_ANY_SOURCE = -1, MPI_PROC_NULL = -3, MPI_ROOT = -4, MPI_UNDEFINED = -32766 };
enum { MPI_IDENT = 201, MPI_UNEQUAL = 204 };
enum { MPI_CART = 211, MPI_GRAPH = 212, MPI_DIST_GRAPH = 213 };
enum { MPI_THREAD_MULTIPLE = 4096, MPI_MAX_LIBRARY_VERSION_STRING = 8192 };

typedef int MPI_Grequest_query_function(void *, MPI_Status *);
typedef int MPI_Grequest_free_function(void *);
typedef int MPI_Grequest_cancel_function(void *, int);

/* The functions of LIBRARY_QUERIES. */
int PMPI_Cart_shift(MPI_Comm, int, int, int *, int *);
int PMPI_Cartdim_get(MPI_Comm, int *);
int PMPI_Comm_group(MPI_Comm, MPI_Group *);
int PMPI_Comm_rank(MPI_Comm, int *);
int PMPI_Comm_remote_group(MPI_Comm, MPI_Group *);
int PMPI_Comm_remote_size(MPI_Comm, int *);
int PMPI_Comm_size(MPI_Comm, int *);
int PMPI_Comm_test_inter(MPI_Comm, int *);
int PMPI_Dist_graph_neighbors_count(MPI_Comm, int *, int *, int *);
int PMPI_Error_class(int, int *);
int PMPI_Finalized(int *);
int PMPI_Get_elements_x(const MPI_Status *, MPI_Datatype, MPI_Count *);
int PMPI_Get_library_version(char *, int *);
int PMPI_Graph_neighbors_count(MPI_Comm, int, int *);
int PMPI_Group_compare(MPI_Group, MPI_Group, int *);
int PMPI_Group_free(MPI_Group *);
int PMPI_Group_rank(MPI_Group, int *);
int PMPI_Group_size(MPI_Group, int *);
int PMPI_Group_translate_ranks(MPI_Group, int, const int[], MPI_Group, int[]);
int PMPI_Initialized(int *);
int PMPI_Query_thread(int *);
int PMPI_Test_cancelled(const MPI_Status *, int *);
int PMPI_Topo_test(MPI_Comm, int *);
int PMPI_Type_size_x(MPI_Datatype, MPI_Count *);
int PMPI_Win_get_group(MPI_Win, MPI_Group *);

#endif
