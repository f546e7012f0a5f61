/* The one table of MPI calls, from which the runtime makes its wrappers and the analysis learns
 * what a call does. A row is X(name, name in Fortran, number of arguments in C, wrapper, classes).
 *
 * A GENERIC call is counted and timed by code that knows only its number of arguments. A TYPED call
 * has a wrapper of its own, because it moves data or changes a handle that the runtime tracks. The
 * docs say how to add a row, and why the clocks and the handle conversions have none. */
#ifndef FORMAT_MPI_CALLS_H
#define FORMAT_MPI_CALLS_H

#include <stdbool.h>

enum call_class {
    CLASS_SENDS = 1 << 0,
    CLASS_RECEIVES = 1 << 1,
    CLASS_PROBES = 1 << 2,
    CLASS_COLLECTIVE = 1 << 3,
    CLASS_ONE_SIDED = 1 << 4,
    CLASS_FILE = 1 << 5,
    CLASS_STARTS = 1 << 6,     /* leaves an active request */
    CLASS_PERSISTENT = 1 << 7, /* leaves an inactive request */
    CLASS_COMPLETES = 1 << 8,
    CLASS_POLLS = 1 << 9, /* returns at once, with a flag */
    CLASS_NEW_COMM = 1 << 10,
    /* The runtime sees only the classes above, because it treats a call that has any class as one
     * that may communicate. */
    CLASSES_OF_RUNTIME = (1 << 11) - 1,

    CLASS_INITIALIZES = 1 << 11,
    CLASS_FINALIZES = 1 << 12,
    CLASS_SYNCHRONIZES =
        1 << 13,           /* cannot complete until the receiver, or every member, has come */
    CLASS_TESTS = 1 << 14, /* MPI_Test and its variants, including MPI_Test_cancelled */
};

/* The operation that a collective call performs. Its nonblocking, persistent and large-count forms
 * perform the same one. Neighborhood collectives and those on handles have none. */
enum collective_op {
    COLLECTIVE_OP_NONE,
    COLLECTIVE_OP_BARRIER,
    COLLECTIVE_OP_BCAST,
    COLLECTIVE_OP_GATHER,
    COLLECTIVE_OP_GATHERV,
    COLLECTIVE_OP_SCATTER,
    COLLECTIVE_OP_SCATTERV,
    COLLECTIVE_OP_ALLGATHER,
    COLLECTIVE_OP_ALLGATHERV,
    COLLECTIVE_OP_ALLTOALL,
    COLLECTIVE_OP_ALLTOALLV,
    COLLECTIVE_OP_ALLTOALLW,
    COLLECTIVE_OP_ALLREDUCE,
    COLLECTIVE_OP_REDUCE,
    COLLECTIVE_OP_REDUCE_SCATTER,
    COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
    COLLECTIVE_OP_SCAN,
    COLLECTIVE_OP_EXSCAN,
    COLLECTIVE_OP_COUNT
};

/* In a row's classes, this stands for CLASS_COLLECTIVE and also names the operation. */
enum { COLLECTIVE_OP_SHIFT = 24 };
#define COLLECTIVE_OP(NAME) (CLASS_COLLECTIVE | COLLECTIVE_OP_##NAME << COLLECTIVE_OP_SHIFT)

// clang-format off

/* MPI 3.1, which every supported library has. */
#define CALLS_MPI3(X) \
    X(Abort, abort, 2, TYPED, 0) \
    X(Accumulate, accumulate, 9, TYPED, CLASS_ONE_SIDED) \
    X(Add_error_class, add_error_class, 1, GENERIC, 0) \
    X(Add_error_code, add_error_code, 2, GENERIC, 0) \
    X(Add_error_string, add_error_string, 2, GENERIC, 0) \
    X(Allgather, allgather, 7, TYPED, COLLECTIVE_OP(ALLGATHER) | CLASS_SYNCHRONIZES) \
    X(Allgatherv, allgatherv, 8, TYPED, COLLECTIVE_OP(ALLGATHERV)) \
    X(Allreduce, allreduce, 6, TYPED, COLLECTIVE_OP(ALLREDUCE) | CLASS_SYNCHRONIZES) \
    X(Alltoall, alltoall, 7, TYPED, COLLECTIVE_OP(ALLTOALL) | CLASS_SYNCHRONIZES) \
    X(Alltoallv, alltoallv, 9, TYPED, COLLECTIVE_OP(ALLTOALLV)) \
    X(Alltoallw, alltoallw, 9, TYPED, COLLECTIVE_OP(ALLTOALLW)) \
    X(Attr_delete, attr_delete, 2, GENERIC, 0) \
    X(Attr_get, attr_get, 4, GENERIC, 0) \
    X(Attr_put, attr_put, 3, GENERIC, 0) \
    X(Barrier, barrier, 1, TYPED, COLLECTIVE_OP(BARRIER) | CLASS_SYNCHRONIZES) \
    X(Bcast, bcast, 5, TYPED, COLLECTIVE_OP(BCAST)) \
    X(Bsend, bsend, 6, TYPED, CLASS_SENDS) \
    X(Bsend_init, bsend_init, 7, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Buffer_attach, buffer_attach, 2, GENERIC, 0) \
    X(Buffer_detach, buffer_detach, 2, GENERIC, 0) \
    X(Cancel, cancel, 1, GENERIC, 0) \
    X(Cart_coords, cart_coords, 4, GENERIC, 0) \
    X(Cart_create, cart_create, 6, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Cart_get, cart_get, 5, GENERIC, 0) \
    X(Cart_map, cart_map, 5, GENERIC, 0) \
    X(Cart_rank, cart_rank, 3, GENERIC, 0) \
    X(Cart_shift, cart_shift, 5, GENERIC, 0) \
    X(Cart_sub, cart_sub, 3, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Cartdim_get, cartdim_get, 2, GENERIC, 0) \
    X(Close_port, close_port, 1, GENERIC, 0) \
    X(Comm_accept, comm_accept, 5, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_call_errhandler, comm_call_errhandler, 2, GENERIC, 0) \
    X(Comm_compare, comm_compare, 3, GENERIC, 0) \
    X(Comm_connect, comm_connect, 5, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_create, comm_create, 3, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_create_errhandler, comm_create_errhandler, 2, GENERIC, 0) \
    X(Comm_create_group, comm_create_group, 4, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_create_keyval, comm_create_keyval, 4, GENERIC, 0) \
    X(Comm_delete_attr, comm_delete_attr, 2, GENERIC, 0) \
    X(Comm_disconnect, comm_disconnect, 1, TYPED, CLASS_COLLECTIVE) \
    X(Comm_dup, comm_dup, 2, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM | CLASS_SYNCHRONIZES) \
    X(Comm_dup_with_info, comm_dup_with_info, 3, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_free, comm_free, 1, TYPED, CLASS_COLLECTIVE) \
    X(Comm_free_keyval, comm_free_keyval, 1, GENERIC, 0) \
    X(Comm_get_attr, comm_get_attr, 4, GENERIC, 0) \
    X(Comm_get_errhandler, comm_get_errhandler, 2, GENERIC, 0) \
    X(Comm_get_info, comm_get_info, 2, GENERIC, 0) \
    X(Comm_get_name, comm_get_name, 3, GENERIC, 0) \
    X(Comm_get_parent, comm_get_parent, 1, GENERIC, 0) \
    X(Comm_group, comm_group, 2, GENERIC, 0) \
    X(Comm_idup, comm_idup, 3, TYPED, CLASS_COLLECTIVE | CLASS_NEW_COMM | CLASS_STARTS) \
    X(Comm_join, comm_join, 2, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_rank, comm_rank, 2, GENERIC, 0) \
    X(Comm_remote_group, comm_remote_group, 2, GENERIC, 0) \
    X(Comm_remote_size, comm_remote_size, 2, GENERIC, 0) \
    X(Comm_set_attr, comm_set_attr, 3, GENERIC, 0) \
    X(Comm_set_errhandler, comm_set_errhandler, 2, GENERIC, 0) \
    X(Comm_set_info, comm_set_info, 2, GENERIC, 0) \
    X(Comm_set_name, comm_set_name, 2, GENERIC, 0) \
    X(Comm_size, comm_size, 2, GENERIC, 0) \
    X(Comm_spawn, comm_spawn, 8, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_spawn_multiple, comm_spawn_multiple, 9, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_split, comm_split, 4, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM | CLASS_SYNCHRONIZES) \
    X(Comm_split_type, comm_split_type, 5, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_test_inter, comm_test_inter, 2, GENERIC, 0) \
    X(Compare_and_swap, compare_and_swap, 7, TYPED, CLASS_ONE_SIDED) \
    X(Dims_create, dims_create, 3, GENERIC, 0) \
    X(Dist_graph_create, dist_graph_create, 9, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Dist_graph_neighbors, dist_graph_neighbors, 7, GENERIC, 0) \
    X(Dist_graph_neighbors_count, dist_graph_neighbors_count, 4, GENERIC, 0) \
    X(Errhandler_free, errhandler_free, 1, GENERIC, 0) \
    X(Error_class, error_class, 2, GENERIC, 0) \
    X(Error_string, error_string, 3, GENERIC, 0) \
    X(Exscan, exscan, 6, TYPED, COLLECTIVE_OP(EXSCAN)) \
    X(Fetch_and_op, fetch_and_op, 7, TYPED, CLASS_ONE_SIDED) \
    X(File_call_errhandler, file_call_errhandler, 2, GENERIC, CLASS_FILE) \
    X(File_close, file_close, 1, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_create_errhandler, file_create_errhandler, 2, GENERIC, CLASS_FILE) \
    X(File_delete, file_delete, 2, GENERIC, CLASS_FILE) \
    X(File_get_amode, file_get_amode, 2, GENERIC, CLASS_FILE) \
    X(File_get_atomicity, file_get_atomicity, 2, GENERIC, CLASS_FILE) \
    X(File_get_byte_offset, file_get_byte_offset, 3, GENERIC, CLASS_FILE) \
    X(File_get_errhandler, file_get_errhandler, 2, GENERIC, CLASS_FILE) \
    X(File_get_group, file_get_group, 2, GENERIC, CLASS_FILE) \
    X(File_get_info, file_get_info, 2, GENERIC, CLASS_FILE) \
    X(File_get_position, file_get_position, 2, GENERIC, CLASS_FILE) \
    X(File_get_position_shared, file_get_position_shared, 2, GENERIC, CLASS_FILE) \
    X(File_get_size, file_get_size, 2, GENERIC, CLASS_FILE) \
    X(File_get_type_extent, file_get_type_extent, 3, GENERIC, CLASS_FILE) \
    X(File_get_view, file_get_view, 5, GENERIC, CLASS_FILE) \
    X(File_iread, file_iread, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iread_all, file_iread_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iread_at, file_iread_at, 6, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iread_at_all, file_iread_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iread_shared, file_iread_shared, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iwrite, file_iwrite, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iwrite_all, file_iwrite_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iwrite_at, file_iwrite_at, 6, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iwrite_at_all, file_iwrite_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iwrite_shared, file_iwrite_shared, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_open, file_open, 5, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_preallocate, file_preallocate, 2, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read, file_read, 5, TYPED, CLASS_FILE) \
    X(File_read_all, file_read_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_all_begin, file_read_all_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_all_end, file_read_all_end, 3, TYPED, CLASS_FILE) \
    X(File_read_at, file_read_at, 6, TYPED, CLASS_FILE) \
    X(File_read_at_all, file_read_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_at_all_begin, file_read_at_all_begin, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_at_all_end, file_read_at_all_end, 3, TYPED, CLASS_FILE) \
    X(File_read_ordered, file_read_ordered, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_ordered_begin, file_read_ordered_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_ordered_end, file_read_ordered_end, 3, TYPED, CLASS_FILE) \
    X(File_read_shared, file_read_shared, 5, TYPED, CLASS_FILE) \
    X(File_seek, file_seek, 3, GENERIC, CLASS_FILE) \
    X(File_seek_shared, file_seek_shared, 3, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_set_atomicity, file_set_atomicity, 2, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_set_errhandler, file_set_errhandler, 2, GENERIC, CLASS_FILE) \
    X(File_set_info, file_set_info, 2, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_set_size, file_set_size, 2, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_set_view, file_set_view, 6, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_sync, file_sync, 1, GENERIC, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write, file_write, 5, TYPED, CLASS_FILE) \
    X(File_write_all, file_write_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_all_begin, file_write_all_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_all_end, file_write_all_end, 3, GENERIC, CLASS_FILE) \
    X(File_write_at, file_write_at, 6, TYPED, CLASS_FILE) \
    X(File_write_at_all, file_write_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_at_all_begin, file_write_at_all_begin, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_at_all_end, file_write_at_all_end, 3, GENERIC, CLASS_FILE) \
    X(File_write_ordered, file_write_ordered, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_ordered_begin, file_write_ordered_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_ordered_end, file_write_ordered_end, 3, GENERIC, CLASS_FILE) \
    X(File_write_shared, file_write_shared, 5, TYPED, CLASS_FILE) \
    X(Finalize, finalize, 0, TYPED, CLASS_COLLECTIVE | CLASS_SYNCHRONIZES | CLASS_FINALIZES) \
    X(Finalized, finalized, 1, GENERIC, 0) \
    X(Free_mem, free_mem, 1, GENERIC, 0) \
    X(Gather, gather, 8, TYPED, COLLECTIVE_OP(GATHER)) \
    X(Gatherv, gatherv, 9, TYPED, COLLECTIVE_OP(GATHERV)) \
    X(Get, get, 8, TYPED, CLASS_ONE_SIDED) \
    X(Get_accumulate, get_accumulate, 12, TYPED, CLASS_ONE_SIDED) \
    X(Get_address, get_address, 2, GENERIC, 0) \
    X(Get_count, get_count, 3, GENERIC, 0) \
    X(Get_elements, get_elements, 3, GENERIC, 0) \
    X(Get_elements_x, get_elements_x, 3, GENERIC, 0) \
    X(Get_library_version, get_library_version, 2, GENERIC, 0) \
    X(Get_processor_name, get_processor_name, 2, GENERIC, 0) \
    X(Get_version, get_version, 2, GENERIC, 0) \
    X(Graph_create, graph_create, 6, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Graph_get, graph_get, 5, GENERIC, 0) \
    X(Graph_map, graph_map, 5, GENERIC, 0) \
    X(Graph_neighbors, graph_neighbors, 4, GENERIC, 0) \
    X(Graph_neighbors_count, graph_neighbors_count, 3, GENERIC, 0) \
    X(Graphdims_get, graphdims_get, 3, GENERIC, 0) \
    X(Grequest_complete, grequest_complete, 1, GENERIC, 0) \
    X(Grequest_start, grequest_start, 5, TYPED, CLASS_STARTS) \
    X(Group_compare, group_compare, 3, GENERIC, 0) \
    X(Group_difference, group_difference, 3, GENERIC, 0) \
    X(Group_excl, group_excl, 4, GENERIC, 0) \
    X(Group_free, group_free, 1, GENERIC, 0) \
    X(Group_incl, group_incl, 4, GENERIC, 0) \
    X(Group_intersection, group_intersection, 3, GENERIC, 0) \
    X(Group_range_excl, group_range_excl, 4, GENERIC, 0) \
    X(Group_range_incl, group_range_incl, 4, GENERIC, 0) \
    X(Group_rank, group_rank, 2, GENERIC, 0) \
    X(Group_size, group_size, 2, GENERIC, 0) \
    X(Group_translate_ranks, group_translate_ranks, 5, GENERIC, 0) \
    X(Group_union, group_union, 3, GENERIC, 0) \
    X(Iallgather, iallgather, 8, TYPED, COLLECTIVE_OP(ALLGATHER) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Iallgatherv, iallgatherv, 9, TYPED, COLLECTIVE_OP(ALLGATHERV) | CLASS_STARTS) \
    X(Iallreduce, iallreduce, 7, TYPED, COLLECTIVE_OP(ALLREDUCE) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Ialltoall, ialltoall, 8, TYPED, COLLECTIVE_OP(ALLTOALL) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Ialltoallv, ialltoallv, 10, TYPED, COLLECTIVE_OP(ALLTOALLV) | CLASS_STARTS) \
    X(Ialltoallw, ialltoallw, 10, TYPED, COLLECTIVE_OP(ALLTOALLW) | CLASS_STARTS) \
    X(Ibarrier, ibarrier, 2, TYPED, COLLECTIVE_OP(BARRIER) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Ibcast, ibcast, 6, TYPED, COLLECTIVE_OP(BCAST) | CLASS_STARTS) \
    X(Ibsend, ibsend, 7, TYPED, CLASS_SENDS | CLASS_STARTS) \
    X(Iexscan, iexscan, 7, TYPED, COLLECTIVE_OP(EXSCAN) | CLASS_STARTS) \
    X(Igather, igather, 9, TYPED, COLLECTIVE_OP(GATHER) | CLASS_STARTS) \
    X(Igatherv, igatherv, 10, TYPED, COLLECTIVE_OP(GATHERV) | CLASS_STARTS) \
    X(Improbe, improbe, 6, TYPED, CLASS_PROBES | CLASS_POLLS) \
    X(Imrecv, imrecv, 5, TYPED, CLASS_RECEIVES | CLASS_STARTS) \
    X(Ineighbor_allgather, ineighbor_allgather, 8, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_allgatherv, ineighbor_allgatherv, 9, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_alltoall, ineighbor_alltoall, 8, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_alltoallv, ineighbor_alltoallv, 10, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_alltoallw, ineighbor_alltoallw, 10, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Info_create, info_create, 1, GENERIC, 0) \
    X(Info_delete, info_delete, 2, GENERIC, 0) \
    X(Info_dup, info_dup, 2, GENERIC, 0) \
    X(Info_free, info_free, 1, GENERIC, 0) \
    X(Info_get, info_get, 5, GENERIC, 0) \
    X(Info_get_nkeys, info_get_nkeys, 2, GENERIC, 0) \
    X(Info_get_nthkey, info_get_nthkey, 3, GENERIC, 0) \
    X(Info_get_valuelen, info_get_valuelen, 4, GENERIC, 0) \
    X(Info_set, info_set, 3, GENERIC, 0) \
    X(Init, init, 2, TYPED, CLASS_INITIALIZES) \
    X(Init_thread, init_thread, 4, TYPED, CLASS_INITIALIZES) \
    X(Initialized, initialized, 1, GENERIC, 0) \
    X(Intercomm_create, intercomm_create, 6, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Intercomm_merge, intercomm_merge, 3, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Iprobe, iprobe, 5, TYPED, CLASS_PROBES | CLASS_POLLS) \
    X(Irecv, irecv, 7, TYPED, CLASS_RECEIVES | CLASS_STARTS) \
    X(Ireduce, ireduce, 8, TYPED, COLLECTIVE_OP(REDUCE) | CLASS_STARTS) \
    X(Ireduce_scatter, ireduce_scatter, 7, TYPED, COLLECTIVE_OP(REDUCE_SCATTER) | CLASS_STARTS) \
    X(Ireduce_scatter_block, ireduce_scatter_block, 7, TYPED, COLLECTIVE_OP(REDUCE_SCATTER_BLOCK) | CLASS_STARTS) \
    X(Irsend, irsend, 7, TYPED, CLASS_SENDS | CLASS_STARTS) \
    X(Is_thread_main, is_thread_main, 1, GENERIC, 0) \
    X(Iscan, iscan, 7, TYPED, COLLECTIVE_OP(SCAN) | CLASS_STARTS) \
    X(Iscatter, iscatter, 9, TYPED, COLLECTIVE_OP(SCATTER) | CLASS_STARTS) \
    X(Iscatterv, iscatterv, 10, TYPED, COLLECTIVE_OP(SCATTERV) | CLASS_STARTS) \
    X(Isend, isend, 7, TYPED, CLASS_SENDS | CLASS_STARTS) \
    X(Issend, issend, 7, TYPED, CLASS_SENDS | CLASS_SYNCHRONIZES | CLASS_STARTS) \
    X(Keyval_create, keyval_create, 4, GENERIC, 0) \
    X(Keyval_free, keyval_free, 1, GENERIC, 0) \
    X(Lookup_name, lookup_name, 3, GENERIC, 0) \
    X(Mprobe, mprobe, 5, TYPED, CLASS_PROBES) \
    X(Mrecv, mrecv, 5, TYPED, CLASS_RECEIVES) \
    X(Neighbor_allgather, neighbor_allgather, 7, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_allgatherv, neighbor_allgatherv, 8, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_alltoall, neighbor_alltoall, 7, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_alltoallv, neighbor_alltoallv, 9, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_alltoallw, neighbor_alltoallw, 9, TYPED, CLASS_COLLECTIVE) \
    X(Op_commutative, op_commutative, 2, GENERIC, 0) \
    X(Op_create, op_create, 3, GENERIC, 0) \
    X(Op_free, op_free, 1, GENERIC, 0) \
    X(Open_port, open_port, 2, GENERIC, 0) \
    X(Pack, pack, 7, GENERIC, 0) \
    X(Pack_external, pack_external, 7, GENERIC, 0) \
    X(Pack_external_size, pack_external_size, 4, GENERIC, 0) \
    X(Pack_size, pack_size, 4, GENERIC, 0) \
    X(Probe, probe, 4, TYPED, CLASS_PROBES) \
    X(Publish_name, publish_name, 3, GENERIC, 0) \
    X(Put, put, 8, TYPED, CLASS_ONE_SIDED) \
    X(Query_thread, query_thread, 1, GENERIC, 0) \
    X(Raccumulate, raccumulate, 10, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Recv, recv, 7, TYPED, CLASS_RECEIVES) \
    X(Recv_init, recv_init, 7, TYPED, CLASS_RECEIVES | CLASS_PERSISTENT) \
    X(Reduce, reduce, 7, TYPED, COLLECTIVE_OP(REDUCE)) \
    X(Reduce_local, reduce_local, 5, GENERIC, 0) \
    X(Reduce_scatter, reduce_scatter, 6, TYPED, COLLECTIVE_OP(REDUCE_SCATTER)) \
    X(Reduce_scatter_block, reduce_scatter_block, 6, TYPED, COLLECTIVE_OP(REDUCE_SCATTER_BLOCK)) \
    X(Register_datarep, register_datarep, 5, GENERIC, 0) \
    X(Request_free, request_free, 1, TYPED, 0) \
    X(Request_get_status, request_get_status, 3, TYPED, CLASS_COMPLETES | CLASS_POLLS) \
    X(Rget, rget, 9, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Rget_accumulate, rget_accumulate, 13, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Rput, rput, 9, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Rsend, rsend, 6, TYPED, CLASS_SENDS) \
    X(Rsend_init, rsend_init, 7, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Scan, scan, 6, TYPED, COLLECTIVE_OP(SCAN)) \
    X(Scatter, scatter, 8, TYPED, COLLECTIVE_OP(SCATTER)) \
    X(Scatterv, scatterv, 9, TYPED, COLLECTIVE_OP(SCATTERV)) \
    X(Send, send, 6, TYPED, CLASS_SENDS) \
    X(Send_init, send_init, 7, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Sendrecv, sendrecv, 12, TYPED, CLASS_SENDS | CLASS_RECEIVES) \
    X(Sendrecv_replace, sendrecv_replace, 9, TYPED, CLASS_SENDS | CLASS_RECEIVES) \
    X(Ssend, ssend, 6, TYPED, CLASS_SENDS | CLASS_SYNCHRONIZES) \
    X(Ssend_init, ssend_init, 7, TYPED, CLASS_SENDS | CLASS_SYNCHRONIZES | CLASS_PERSISTENT) \
    X(Start, start, 1, TYPED, CLASS_STARTS) \
    X(Startall, startall, 2, TYPED, CLASS_STARTS) \
    X(Status_set_cancelled, status_set_cancelled, 2, GENERIC, 0) \
    X(Status_set_elements, status_set_elements, 3, GENERIC, 0) \
    X(Status_set_elements_x, status_set_elements_x, 3, GENERIC, 0) \
    X(Test, test, 3, TYPED, CLASS_COMPLETES | CLASS_POLLS | CLASS_TESTS) \
    X(Test_cancelled, test_cancelled, 2, GENERIC, CLASS_TESTS) \
    X(Testall, testall, 4, TYPED, CLASS_COMPLETES | CLASS_POLLS | CLASS_TESTS) \
    X(Testany, testany, 5, TYPED, CLASS_COMPLETES | CLASS_POLLS | CLASS_TESTS) \
    X(Testsome, testsome, 5, TYPED, CLASS_COMPLETES | CLASS_POLLS | CLASS_TESTS) \
    X(Topo_test, topo_test, 2, GENERIC, 0) \
    X(Type_commit, type_commit, 1, TYPED, 0) \
    X(Type_contiguous, type_contiguous, 3, GENERIC, 0) \
    X(Type_create_darray, type_create_darray, 10, GENERIC, 0) \
    X(Type_create_f90_complex, type_create_f90_complex, 3, GENERIC, 0) \
    X(Type_create_f90_integer, type_create_f90_integer, 2, GENERIC, 0) \
    X(Type_create_f90_real, type_create_f90_real, 3, GENERIC, 0) \
    X(Type_create_hindexed, type_create_hindexed, 5, GENERIC, 0) \
    X(Type_create_hindexed_block, type_create_hindexed_block, 5, GENERIC, 0) \
    X(Type_create_hvector, type_create_hvector, 5, GENERIC, 0) \
    X(Type_create_indexed_block, type_create_indexed_block, 5, GENERIC, 0) \
    X(Type_create_keyval, type_create_keyval, 4, GENERIC, 0) \
    X(Type_create_resized, type_create_resized, 4, GENERIC, 0) \
    X(Type_create_struct, type_create_struct, 5, GENERIC, 0) \
    X(Type_create_subarray, type_create_subarray, 7, GENERIC, 0) \
    X(Type_delete_attr, type_delete_attr, 2, GENERIC, 0) \
    X(Type_dup, type_dup, 2, GENERIC, 0) \
    X(Type_free, type_free, 1, TYPED, 0) \
    X(Type_free_keyval, type_free_keyval, 1, GENERIC, 0) \
    X(Type_get_attr, type_get_attr, 4, GENERIC, 0) \
    X(Type_get_contents, type_get_contents, 7, GENERIC, 0) \
    X(Type_get_envelope, type_get_envelope, 5, GENERIC, 0) \
    X(Type_get_extent, type_get_extent, 3, GENERIC, 0) \
    X(Type_get_extent_x, type_get_extent_x, 3, GENERIC, 0) \
    X(Type_get_name, type_get_name, 3, GENERIC, 0) \
    X(Type_get_true_extent, type_get_true_extent, 3, GENERIC, 0) \
    X(Type_get_true_extent_x, type_get_true_extent_x, 3, GENERIC, 0) \
    X(Type_indexed, type_indexed, 5, GENERIC, 0) \
    X(Type_match_size, type_match_size, 3, GENERIC, 0) \
    X(Type_set_attr, type_set_attr, 3, GENERIC, 0) \
    X(Type_set_name, type_set_name, 2, GENERIC, 0) \
    X(Type_size, type_size, 2, GENERIC, 0) \
    X(Type_size_x, type_size_x, 2, GENERIC, 0) \
    X(Type_vector, type_vector, 5, GENERIC, 0) \
    X(Unpack, unpack, 7, GENERIC, 0) \
    X(Unpack_external, unpack_external, 7, GENERIC, 0) \
    X(Unpublish_name, unpublish_name, 3, GENERIC, 0) \
    X(Wait, wait, 2, TYPED, CLASS_COMPLETES) \
    X(Waitall, waitall, 3, TYPED, CLASS_COMPLETES) \
    X(Waitany, waitany, 4, TYPED, CLASS_COMPLETES) \
    X(Waitsome, waitsome, 5, TYPED, CLASS_COMPLETES) \
    X(Win_attach, win_attach, 3, GENERIC, CLASS_ONE_SIDED) \
    X(Win_call_errhandler, win_call_errhandler, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_complete, win_complete, 1, GENERIC, CLASS_ONE_SIDED) \
    X(Win_create, win_create, 6, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_create_dynamic, win_create_dynamic, 3, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_create_errhandler, win_create_errhandler, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_create_keyval, win_create_keyval, 4, GENERIC, CLASS_ONE_SIDED) \
    X(Win_delete_attr, win_delete_attr, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_detach, win_detach, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_fence, win_fence, 2, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_flush, win_flush, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_flush_all, win_flush_all, 1, GENERIC, CLASS_ONE_SIDED) \
    X(Win_flush_local, win_flush_local, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_flush_local_all, win_flush_local_all, 1, GENERIC, CLASS_ONE_SIDED) \
    X(Win_free, win_free, 1, TYPED, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_free_keyval, win_free_keyval, 1, GENERIC, CLASS_ONE_SIDED) \
    X(Win_get_attr, win_get_attr, 4, GENERIC, CLASS_ONE_SIDED) \
    X(Win_get_errhandler, win_get_errhandler, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_get_group, win_get_group, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_get_info, win_get_info, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_get_name, win_get_name, 3, GENERIC, CLASS_ONE_SIDED) \
    X(Win_lock, win_lock, 4, GENERIC, CLASS_ONE_SIDED) \
    X(Win_lock_all, win_lock_all, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_post, win_post, 3, GENERIC, CLASS_ONE_SIDED) \
    X(Win_set_attr, win_set_attr, 3, GENERIC, CLASS_ONE_SIDED) \
    X(Win_set_errhandler, win_set_errhandler, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_set_info, win_set_info, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_set_name, win_set_name, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_start, win_start, 3, GENERIC, CLASS_ONE_SIDED) \
    X(Win_sync, win_sync, 1, GENERIC, CLASS_ONE_SIDED) \
    X(Win_test, win_test, 2, GENERIC, CLASS_ONE_SIDED | CLASS_POLLS) \
    X(Win_unlock, win_unlock, 2, GENERIC, CLASS_ONE_SIDED) \
    X(Win_unlock_all, win_unlock_all, 1, GENERIC, CLASS_ONE_SIDED) \
    X(Win_wait, win_wait, 1, GENERIC, CLASS_ONE_SIDED)

/* The calls of MPI 3.1 that have another Fortran name for a TYPE(C_PTR) argument. */
#define CALLS_C_POINTER(X) \
    X(Alloc_mem, alloc_mem, 3, GENERIC, 0) \
    X(Win_allocate, win_allocate, 6, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_allocate_shared, win_allocate_shared, 6, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_shared_query, win_shared_query, 5, GENERIC, CLASS_ONE_SIDED)

/* Only another profiling tool reads the arguments of MPI_Pcontrol after the first. The wrapper
 * passes on as many as fit in registers. */
#define CALLS_VARIADIC(X) \
    X(Pcontrol, pcontrol, 6, TYPED, 0)

/* The tool interface of MPI 3.1, which has no Fortran binding. */
#define CALLS_TOOLS(X) \
    X(T_category_changed, t_category_changed, 1, GENERIC, 0) \
    X(T_category_get_categories, t_category_get_categories, 3, GENERIC, 0) \
    X(T_category_get_cvars, t_category_get_cvars, 3, GENERIC, 0) \
    X(T_category_get_index, t_category_get_index, 2, GENERIC, 0) \
    X(T_category_get_info, t_category_get_info, 8, GENERIC, 0) \
    X(T_category_get_num, t_category_get_num, 1, GENERIC, 0) \
    X(T_category_get_pvars, t_category_get_pvars, 3, GENERIC, 0) \
    X(T_cvar_get_index, t_cvar_get_index, 2, GENERIC, 0) \
    X(T_cvar_get_info, t_cvar_get_info, 10, GENERIC, 0) \
    X(T_cvar_get_num, t_cvar_get_num, 1, GENERIC, 0) \
    X(T_cvar_handle_alloc, t_cvar_handle_alloc, 4, GENERIC, 0) \
    X(T_cvar_handle_free, t_cvar_handle_free, 1, GENERIC, 0) \
    X(T_cvar_read, t_cvar_read, 2, GENERIC, 0) \
    X(T_cvar_write, t_cvar_write, 2, GENERIC, 0) \
    X(T_enum_get_info, t_enum_get_info, 4, GENERIC, 0) \
    X(T_enum_get_item, t_enum_get_item, 5, GENERIC, 0) \
    X(T_finalize, t_finalize, 0, GENERIC, 0) \
    X(T_init_thread, t_init_thread, 2, GENERIC, 0) \
    X(T_pvar_get_index, t_pvar_get_index, 3, GENERIC, 0) \
    X(T_pvar_get_info, t_pvar_get_info, 13, GENERIC, 0) \
    X(T_pvar_get_num, t_pvar_get_num, 1, GENERIC, 0) \
    X(T_pvar_handle_alloc, t_pvar_handle_alloc, 5, GENERIC, 0) \
    X(T_pvar_handle_free, t_pvar_handle_free, 2, GENERIC, 0) \
    X(T_pvar_read, t_pvar_read, 3, GENERIC, 0) \
    X(T_pvar_readreset, t_pvar_readreset, 3, GENERIC, 0) \
    X(T_pvar_reset, t_pvar_reset, 2, GENERIC, 0) \
    X(T_pvar_session_create, t_pvar_session_create, 1, GENERIC, 0) \
    X(T_pvar_session_free, t_pvar_session_free, 1, GENERIC, 0) \
    X(T_pvar_start, t_pvar_start, 2, GENERIC, 0) \
    X(T_pvar_stop, t_pvar_stop, 2, GENERIC, 0) \
    X(T_pvar_write, t_pvar_write, 3, GENERIC, 0)

/* The calls that MPI 3.0 removed, and most libraries still have. */
#define CALLS_REMOVED(X) \
    X(Address, address, 2, GENERIC, 0) \
    X(Errhandler_create, errhandler_create, 2, GENERIC, 0) \
    X(Errhandler_get, errhandler_get, 2, GENERIC, 0) \
    X(Errhandler_set, errhandler_set, 2, GENERIC, 0) \
    X(Type_extent, type_extent, 2, GENERIC, 0) \
    X(Type_hindexed, type_hindexed, 5, GENERIC, 0) \
    X(Type_hvector, type_hvector, 5, GENERIC, 0) \
    X(Type_lb, type_lb, 2, GENERIC, 0) \
    X(Type_struct, type_struct, 5, GENERIC, 0) \
    X(Type_ub, type_ub, 2, GENERIC, 0)

/* The calls of MPI 4 that may be a program's first, and so must be exported. */
#define CALLS_SESSIONS(X) \
    X(Session_finalize, session_finalize, 1, TYPED, CLASS_COLLECTIVE | CLASS_SYNCHRONIZES | CLASS_FINALIZES) \
    X(Session_init, session_init, 3, TYPED, CLASS_INITIALIZES)

/* The rest of MPI 4.0 to 5.0. The runtime does not export these C names, because programs call any
 * name that resolves. It redirects the imports of those that the MPI library has. */
#define CALLS_MPI4(X) \
    X(Abi_get_fortran_booleans, abi_get_fortran_booleans, 4, GENERIC, 0) \
    X(Abi_get_fortran_info, abi_get_fortran_info, 1, GENERIC, 0) \
    X(Abi_get_info, abi_get_info, 1, GENERIC, 0) \
    X(Abi_get_version, abi_get_version, 2, GENERIC, 0) \
    X(Abi_set_fortran_booleans, abi_set_fortran_booleans, 3, GENERIC, 0) \
    X(Abi_set_fortran_info, abi_set_fortran_info, 1, GENERIC, 0) \
    X(Allgather_init, allgather_init, 9, TYPED, COLLECTIVE_OP(ALLGATHER) | CLASS_PERSISTENT) \
    X(Allgatherv_init, allgatherv_init, 10, TYPED, COLLECTIVE_OP(ALLGATHERV) | CLASS_PERSISTENT) \
    X(Allreduce_init, allreduce_init, 8, TYPED, COLLECTIVE_OP(ALLREDUCE) | CLASS_PERSISTENT) \
    X(Alltoall_init, alltoall_init, 9, TYPED, COLLECTIVE_OP(ALLTOALL) | CLASS_PERSISTENT) \
    X(Alltoallv_init, alltoallv_init, 11, TYPED, COLLECTIVE_OP(ALLTOALLV) | CLASS_PERSISTENT) \
    X(Alltoallw_init, alltoallw_init, 11, TYPED, COLLECTIVE_OP(ALLTOALLW) | CLASS_PERSISTENT) \
    X(Barrier_init, barrier_init, 3, TYPED, COLLECTIVE_OP(BARRIER) | CLASS_PERSISTENT) \
    X(Bcast_init, bcast_init, 7, TYPED, COLLECTIVE_OP(BCAST) | CLASS_PERSISTENT) \
    X(Buffer_flush, buffer_flush, 0, GENERIC, 0) \
    X(Buffer_iflush, buffer_iflush, 1, GENERIC, 0) \
    X(Comm_attach_buffer, comm_attach_buffer, 3, GENERIC, 0) \
    X(Comm_create_from_group, comm_create_from_group, 5, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Comm_detach_buffer, comm_detach_buffer, 3, GENERIC, 0) \
    X(Comm_flush_buffer, comm_flush_buffer, 1, GENERIC, 0) \
    X(Comm_idup_with_info, comm_idup_with_info, 4, TYPED, CLASS_COLLECTIVE | CLASS_NEW_COMM | CLASS_STARTS) \
    X(Comm_iflush_buffer, comm_iflush_buffer, 2, GENERIC, 0) \
    X(Exscan_init, exscan_init, 8, TYPED, COLLECTIVE_OP(EXSCAN) | CLASS_PERSISTENT) \
    X(Gather_init, gather_init, 10, TYPED, COLLECTIVE_OP(GATHER) | CLASS_PERSISTENT) \
    X(Gatherv_init, gatherv_init, 11, TYPED, COLLECTIVE_OP(GATHERV) | CLASS_PERSISTENT) \
    X(Get_hw_resource_info, get_hw_resource_info, 1, GENERIC, 0) \
    X(Group_from_session_pset, group_from_session_pset, 3, GENERIC, 0) \
    X(Info_create_env, info_create_env, 3, GENERIC, 0) \
    X(Info_get_string, info_get_string, 5, GENERIC, 0) \
    X(Intercomm_create_from_groups, intercomm_create_from_groups, 8, GENERIC, CLASS_COLLECTIVE | CLASS_NEW_COMM) \
    X(Isendrecv, isendrecv, 12, TYPED, CLASS_SENDS | CLASS_RECEIVES | CLASS_STARTS) \
    X(Isendrecv_replace, isendrecv_replace, 9, TYPED, CLASS_SENDS | CLASS_RECEIVES | CLASS_STARTS) \
    X(Neighbor_allgather_init, neighbor_allgather_init, 9, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_allgatherv_init, neighbor_allgatherv_init, 10, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_alltoall_init, neighbor_alltoall_init, 9, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_alltoallv_init, neighbor_alltoallv_init, 11, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_alltoallw_init, neighbor_alltoallw_init, 11, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Parrived, parrived, 3, GENERIC, CLASS_POLLS) \
    X(Pready, pready, 2, GENERIC, 0) \
    X(Pready_list, pready_list, 3, GENERIC, 0) \
    X(Pready_range, pready_range, 3, GENERIC, 0) \
    X(Precv_init, precv_init, 9, TYPED, CLASS_RECEIVES | CLASS_PERSISTENT) \
    X(Psend_init, psend_init, 9, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Reduce_init, reduce_init, 9, TYPED, COLLECTIVE_OP(REDUCE) | CLASS_PERSISTENT) \
    X(Reduce_scatter_block_init, reduce_scatter_block_init, 8, TYPED, COLLECTIVE_OP(REDUCE_SCATTER_BLOCK) | CLASS_PERSISTENT) \
    X(Reduce_scatter_init, reduce_scatter_init, 8, TYPED, COLLECTIVE_OP(REDUCE_SCATTER) | CLASS_PERSISTENT) \
    X(Remove_error_class, remove_error_class, 1, GENERIC, 0) \
    X(Remove_error_code, remove_error_code, 1, GENERIC, 0) \
    X(Remove_error_string, remove_error_string, 1, GENERIC, 0) \
    X(Request_get_status_all, request_get_status_all, 4, TYPED, CLASS_COMPLETES | CLASS_POLLS) \
    X(Request_get_status_any, request_get_status_any, 5, TYPED, CLASS_COMPLETES | CLASS_POLLS) \
    X(Request_get_status_some, request_get_status_some, 5, TYPED, CLASS_COMPLETES | CLASS_POLLS) \
    X(Scan_init, scan_init, 8, TYPED, COLLECTIVE_OP(SCAN) | CLASS_PERSISTENT) \
    X(Scatter_init, scatter_init, 10, TYPED, COLLECTIVE_OP(SCATTER) | CLASS_PERSISTENT) \
    X(Scatterv_init, scatterv_init, 11, TYPED, COLLECTIVE_OP(SCATTERV) | CLASS_PERSISTENT) \
    X(Session_attach_buffer, session_attach_buffer, 3, GENERIC, 0) \
    X(Session_call_errhandler, session_call_errhandler, 2, GENERIC, 0) \
    X(Session_create_errhandler, session_create_errhandler, 2, GENERIC, 0) \
    X(Session_detach_buffer, session_detach_buffer, 3, GENERIC, 0) \
    X(Session_flush_buffer, session_flush_buffer, 1, GENERIC, 0) \
    X(Session_get_errhandler, session_get_errhandler, 2, GENERIC, 0) \
    X(Session_get_info, session_get_info, 2, GENERIC, 0) \
    X(Session_get_nth_pset, session_get_nth_pset, 5, GENERIC, 0) \
    X(Session_get_num_psets, session_get_num_psets, 3, GENERIC, 0) \
    X(Session_get_pset_info, session_get_pset_info, 3, GENERIC, 0) \
    X(Session_iflush_buffer, session_iflush_buffer, 2, GENERIC, 0) \
    X(Session_set_errhandler, session_set_errhandler, 2, GENERIC, 0) \
    X(Session_set_info, session_set_info, 2, GENERIC, 0) \
    X(Status_get_error, status_get_error, 2, GENERIC, 0) \
    X(Status_get_source, status_get_source, 2, GENERIC, 0) \
    X(Status_get_tag, status_get_tag, 2, GENERIC, 0) \
    X(Status_set_error, status_set_error, 2, GENERIC, 0) \
    X(Status_set_source, status_set_source, 2, GENERIC, 0) \
    X(Status_set_tag, status_set_tag, 2, GENERIC, 0) \
    X(T_category_get_events, t_category_get_events, 3, GENERIC, 0) \
    X(T_category_get_num_events, t_category_get_num_events, 2, GENERIC, 0) \
    X(T_event_callback_get_info, t_event_callback_get_info, 3, GENERIC, 0) \
    X(T_event_callback_set_info, t_event_callback_set_info, 3, GENERIC, 0) \
    X(T_event_copy, t_event_copy, 2, GENERIC, 0) \
    X(T_event_get_index, t_event_get_index, 2, GENERIC, 0) \
    X(T_event_get_info, t_event_get_info, 12, GENERIC, 0) \
    X(T_event_get_num, t_event_get_num, 1, GENERIC, 0) \
    X(T_event_get_source, t_event_get_source, 2, GENERIC, 0) \
    X(T_event_get_timestamp, t_event_get_timestamp, 2, GENERIC, 0) \
    X(T_event_handle_alloc, t_event_handle_alloc, 4, GENERIC, 0) \
    X(T_event_handle_free, t_event_handle_free, 3, GENERIC, 0) \
    X(T_event_handle_get_info, t_event_handle_get_info, 2, GENERIC, 0) \
    X(T_event_handle_set_info, t_event_handle_set_info, 2, GENERIC, 0) \
    X(T_event_read, t_event_read, 3, GENERIC, 0) \
    X(T_event_register_callback, t_event_register_callback, 5, GENERIC, 0) \
    X(T_event_set_dropped_handler, t_event_set_dropped_handler, 2, GENERIC, 0) \
    X(T_source_get_info, t_source_get_info, 9, GENERIC, 0) \
    X(T_source_get_num, t_source_get_num, 1, GENERIC, 0) \
    X(T_source_get_timestamp, t_source_get_timestamp, 2, GENERIC, 0) \
    X(Type_get_value_index, type_get_value_index, 3, GENERIC, 0)

/* The large-count forms, whose C names are not exported either. */
#define CALLS_LARGE(X) \
    X(Accumulate_c, accumulate, 9, TYPED, CLASS_ONE_SIDED) \
    X(Allgather_c, allgather, 7, TYPED, COLLECTIVE_OP(ALLGATHER) | CLASS_SYNCHRONIZES) \
    X(Allgather_init_c, allgather_init, 9, TYPED, COLLECTIVE_OP(ALLGATHER) | CLASS_PERSISTENT) \
    X(Allgatherv_c, allgatherv, 8, TYPED, COLLECTIVE_OP(ALLGATHERV)) \
    X(Allgatherv_init_c, allgatherv_init, 10, TYPED, COLLECTIVE_OP(ALLGATHERV) | CLASS_PERSISTENT) \
    X(Allreduce_c, allreduce, 6, TYPED, COLLECTIVE_OP(ALLREDUCE) | CLASS_SYNCHRONIZES) \
    X(Allreduce_init_c, allreduce_init, 8, TYPED, COLLECTIVE_OP(ALLREDUCE) | CLASS_PERSISTENT) \
    X(Alltoall_c, alltoall, 7, TYPED, COLLECTIVE_OP(ALLTOALL) | CLASS_SYNCHRONIZES) \
    X(Alltoall_init_c, alltoall_init, 9, TYPED, COLLECTIVE_OP(ALLTOALL) | CLASS_PERSISTENT) \
    X(Alltoallv_c, alltoallv, 9, TYPED, COLLECTIVE_OP(ALLTOALLV)) \
    X(Alltoallv_init_c, alltoallv_init, 11, TYPED, COLLECTIVE_OP(ALLTOALLV) | CLASS_PERSISTENT) \
    X(Alltoallw_c, alltoallw, 9, TYPED, COLLECTIVE_OP(ALLTOALLW)) \
    X(Alltoallw_init_c, alltoallw_init, 11, TYPED, COLLECTIVE_OP(ALLTOALLW) | CLASS_PERSISTENT) \
    X(Bcast_c, bcast, 5, TYPED, COLLECTIVE_OP(BCAST)) \
    X(Bcast_init_c, bcast_init, 7, TYPED, COLLECTIVE_OP(BCAST) | CLASS_PERSISTENT) \
    X(Bsend_c, bsend, 6, TYPED, CLASS_SENDS) \
    X(Bsend_init_c, bsend_init, 7, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Buffer_attach_c, buffer_attach, 2, GENERIC, 0) \
    X(Buffer_detach_c, buffer_detach, 2, GENERIC, 0) \
    X(Comm_attach_buffer_c, comm_attach_buffer, 3, GENERIC, 0) \
    X(Comm_detach_buffer_c, comm_detach_buffer, 3, GENERIC, 0) \
    X(Exscan_c, exscan, 6, TYPED, COLLECTIVE_OP(EXSCAN)) \
    X(Exscan_init_c, exscan_init, 8, TYPED, COLLECTIVE_OP(EXSCAN) | CLASS_PERSISTENT) \
    X(File_get_type_extent_c, file_get_type_extent, 3, GENERIC, CLASS_FILE) \
    X(File_iread_all_c, file_iread_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iread_at_all_c, file_iread_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iread_at_c, file_iread_at, 6, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iread_c, file_iread, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iread_shared_c, file_iread_shared, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iwrite_all_c, file_iwrite_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iwrite_at_all_c, file_iwrite_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE | CLASS_STARTS) \
    X(File_iwrite_at_c, file_iwrite_at, 6, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iwrite_c, file_iwrite, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_iwrite_shared_c, file_iwrite_shared, 5, TYPED, CLASS_FILE | CLASS_STARTS) \
    X(File_read_all_begin_c, file_read_all_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_all_c, file_read_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_at_all_begin_c, file_read_at_all_begin, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_at_all_c, file_read_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_at_c, file_read_at, 6, TYPED, CLASS_FILE) \
    X(File_read_c, file_read, 5, TYPED, CLASS_FILE) \
    X(File_read_ordered_begin_c, file_read_ordered_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_ordered_c, file_read_ordered, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_read_shared_c, file_read_shared, 5, TYPED, CLASS_FILE) \
    X(File_write_all_begin_c, file_write_all_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_all_c, file_write_all, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_at_all_begin_c, file_write_at_all_begin, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_at_all_c, file_write_at_all, 6, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_at_c, file_write_at, 6, TYPED, CLASS_FILE) \
    X(File_write_c, file_write, 5, TYPED, CLASS_FILE) \
    X(File_write_ordered_begin_c, file_write_ordered_begin, 4, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_ordered_c, file_write_ordered, 5, TYPED, CLASS_FILE | CLASS_COLLECTIVE) \
    X(File_write_shared_c, file_write_shared, 5, TYPED, CLASS_FILE) \
    X(Gather_c, gather, 8, TYPED, COLLECTIVE_OP(GATHER)) \
    X(Gather_init_c, gather_init, 10, TYPED, COLLECTIVE_OP(GATHER) | CLASS_PERSISTENT) \
    X(Gatherv_c, gatherv, 9, TYPED, COLLECTIVE_OP(GATHERV)) \
    X(Gatherv_init_c, gatherv_init, 11, TYPED, COLLECTIVE_OP(GATHERV) | CLASS_PERSISTENT) \
    X(Get_accumulate_c, get_accumulate, 12, TYPED, CLASS_ONE_SIDED) \
    X(Get_c, get, 8, TYPED, CLASS_ONE_SIDED) \
    X(Get_count_c, get_count, 3, GENERIC, 0) \
    X(Get_elements_c, get_elements, 3, GENERIC, 0) \
    X(Iallgather_c, iallgather, 8, TYPED, COLLECTIVE_OP(ALLGATHER) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Iallgatherv_c, iallgatherv, 9, TYPED, COLLECTIVE_OP(ALLGATHERV) | CLASS_STARTS) \
    X(Iallreduce_c, iallreduce, 7, TYPED, COLLECTIVE_OP(ALLREDUCE) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Ialltoall_c, ialltoall, 8, TYPED, COLLECTIVE_OP(ALLTOALL) | CLASS_STARTS | CLASS_SYNCHRONIZES) \
    X(Ialltoallv_c, ialltoallv, 10, TYPED, COLLECTIVE_OP(ALLTOALLV) | CLASS_STARTS) \
    X(Ialltoallw_c, ialltoallw, 10, TYPED, COLLECTIVE_OP(ALLTOALLW) | CLASS_STARTS) \
    X(Ibcast_c, ibcast, 6, TYPED, COLLECTIVE_OP(BCAST) | CLASS_STARTS) \
    X(Ibsend_c, ibsend, 7, TYPED, CLASS_SENDS | CLASS_STARTS) \
    X(Iexscan_c, iexscan, 7, TYPED, COLLECTIVE_OP(EXSCAN) | CLASS_STARTS) \
    X(Igather_c, igather, 9, TYPED, COLLECTIVE_OP(GATHER) | CLASS_STARTS) \
    X(Igatherv_c, igatherv, 10, TYPED, COLLECTIVE_OP(GATHERV) | CLASS_STARTS) \
    X(Imrecv_c, imrecv, 5, TYPED, CLASS_RECEIVES | CLASS_STARTS) \
    X(Ineighbor_allgather_c, ineighbor_allgather, 8, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_allgatherv_c, ineighbor_allgatherv, 9, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_alltoall_c, ineighbor_alltoall, 8, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_alltoallv_c, ineighbor_alltoallv, 10, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Ineighbor_alltoallw_c, ineighbor_alltoallw, 10, TYPED, CLASS_COLLECTIVE | CLASS_STARTS) \
    X(Irecv_c, irecv, 7, TYPED, CLASS_RECEIVES | CLASS_STARTS) \
    X(Ireduce_c, ireduce, 8, TYPED, COLLECTIVE_OP(REDUCE) | CLASS_STARTS) \
    X(Ireduce_scatter_block_c, ireduce_scatter_block, 7, TYPED, COLLECTIVE_OP(REDUCE_SCATTER_BLOCK) | CLASS_STARTS) \
    X(Ireduce_scatter_c, ireduce_scatter, 7, TYPED, COLLECTIVE_OP(REDUCE_SCATTER) | CLASS_STARTS) \
    X(Irsend_c, irsend, 7, TYPED, CLASS_SENDS | CLASS_STARTS) \
    X(Iscan_c, iscan, 7, TYPED, COLLECTIVE_OP(SCAN) | CLASS_STARTS) \
    X(Iscatter_c, iscatter, 9, TYPED, COLLECTIVE_OP(SCATTER) | CLASS_STARTS) \
    X(Iscatterv_c, iscatterv, 10, TYPED, COLLECTIVE_OP(SCATTERV) | CLASS_STARTS) \
    X(Isend_c, isend, 7, TYPED, CLASS_SENDS | CLASS_STARTS) \
    X(Isendrecv_c, isendrecv, 12, TYPED, CLASS_SENDS | CLASS_RECEIVES | CLASS_STARTS) \
    X(Isendrecv_replace_c, isendrecv_replace, 9, TYPED, CLASS_SENDS | CLASS_RECEIVES | CLASS_STARTS) \
    X(Issend_c, issend, 7, TYPED, CLASS_SENDS | CLASS_SYNCHRONIZES | CLASS_STARTS) \
    X(Mrecv_c, mrecv, 5, TYPED, CLASS_RECEIVES) \
    X(Neighbor_allgather_c, neighbor_allgather, 7, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_allgather_init_c, neighbor_allgather_init, 9, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_allgatherv_c, neighbor_allgatherv, 8, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_allgatherv_init_c, neighbor_allgatherv_init, 10, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_alltoall_c, neighbor_alltoall, 7, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_alltoall_init_c, neighbor_alltoall_init, 9, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_alltoallv_c, neighbor_alltoallv, 9, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_alltoallv_init_c, neighbor_alltoallv_init, 11, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Neighbor_alltoallw_c, neighbor_alltoallw, 9, TYPED, CLASS_COLLECTIVE) \
    X(Neighbor_alltoallw_init_c, neighbor_alltoallw_init, 11, TYPED, CLASS_COLLECTIVE | CLASS_PERSISTENT) \
    X(Op_create_c, op_create, 3, GENERIC, 0) \
    X(Pack_c, pack, 7, GENERIC, 0) \
    X(Pack_external_c, pack_external, 7, GENERIC, 0) \
    X(Pack_external_size_c, pack_external_size, 4, GENERIC, 0) \
    X(Pack_size_c, pack_size, 4, GENERIC, 0) \
    X(Put_c, put, 8, TYPED, CLASS_ONE_SIDED) \
    X(Raccumulate_c, raccumulate, 10, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Recv_c, recv, 7, TYPED, CLASS_RECEIVES) \
    X(Recv_init_c, recv_init, 7, TYPED, CLASS_RECEIVES | CLASS_PERSISTENT) \
    X(Reduce_c, reduce, 7, TYPED, COLLECTIVE_OP(REDUCE)) \
    X(Reduce_init_c, reduce_init, 9, TYPED, COLLECTIVE_OP(REDUCE) | CLASS_PERSISTENT) \
    X(Reduce_local_c, reduce_local, 5, GENERIC, 0) \
    X(Reduce_scatter_block_c, reduce_scatter_block, 6, TYPED, COLLECTIVE_OP(REDUCE_SCATTER_BLOCK)) \
    X(Reduce_scatter_block_init_c, reduce_scatter_block_init, 8, TYPED, COLLECTIVE_OP(REDUCE_SCATTER_BLOCK) | CLASS_PERSISTENT) \
    X(Reduce_scatter_c, reduce_scatter, 6, TYPED, COLLECTIVE_OP(REDUCE_SCATTER)) \
    X(Reduce_scatter_init_c, reduce_scatter_init, 8, TYPED, COLLECTIVE_OP(REDUCE_SCATTER) | CLASS_PERSISTENT) \
    X(Register_datarep_c, register_datarep, 5, GENERIC, 0) \
    X(Rget_accumulate_c, rget_accumulate, 13, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Rget_c, rget, 9, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Rput_c, rput, 9, TYPED, CLASS_ONE_SIDED | CLASS_STARTS) \
    X(Rsend_c, rsend, 6, TYPED, CLASS_SENDS) \
    X(Rsend_init_c, rsend_init, 7, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Scan_c, scan, 6, TYPED, COLLECTIVE_OP(SCAN)) \
    X(Scan_init_c, scan_init, 8, TYPED, COLLECTIVE_OP(SCAN) | CLASS_PERSISTENT) \
    X(Scatter_c, scatter, 8, TYPED, COLLECTIVE_OP(SCATTER)) \
    X(Scatter_init_c, scatter_init, 10, TYPED, COLLECTIVE_OP(SCATTER) | CLASS_PERSISTENT) \
    X(Scatterv_c, scatterv, 9, TYPED, COLLECTIVE_OP(SCATTERV)) \
    X(Scatterv_init_c, scatterv_init, 11, TYPED, COLLECTIVE_OP(SCATTERV) | CLASS_PERSISTENT) \
    X(Send_c, send, 6, TYPED, CLASS_SENDS) \
    X(Send_init_c, send_init, 7, TYPED, CLASS_SENDS | CLASS_PERSISTENT) \
    X(Sendrecv_c, sendrecv, 12, TYPED, CLASS_SENDS | CLASS_RECEIVES) \
    X(Sendrecv_replace_c, sendrecv_replace, 9, TYPED, CLASS_SENDS | CLASS_RECEIVES) \
    X(Session_attach_buffer_c, session_attach_buffer, 3, GENERIC, 0) \
    X(Session_detach_buffer_c, session_detach_buffer, 3, GENERIC, 0) \
    X(Ssend_c, ssend, 6, TYPED, CLASS_SENDS | CLASS_SYNCHRONIZES) \
    X(Ssend_init_c, ssend_init, 7, TYPED, CLASS_SENDS | CLASS_SYNCHRONIZES | CLASS_PERSISTENT) \
    X(Status_set_elements_c, status_set_elements, 3, GENERIC, 0) \
    X(Type_contiguous_c, type_contiguous, 3, GENERIC, 0) \
    X(Type_create_darray_c, type_create_darray, 10, GENERIC, 0) \
    X(Type_create_hindexed_block_c, type_create_hindexed_block, 5, GENERIC, 0) \
    X(Type_create_hindexed_c, type_create_hindexed, 5, GENERIC, 0) \
    X(Type_create_hvector_c, type_create_hvector, 5, GENERIC, 0) \
    X(Type_create_indexed_block_c, type_create_indexed_block, 5, GENERIC, 0) \
    X(Type_create_resized_c, type_create_resized, 4, GENERIC, 0) \
    X(Type_create_struct_c, type_create_struct, 5, GENERIC, 0) \
    X(Type_create_subarray_c, type_create_subarray, 7, GENERIC, 0) \
    X(Type_get_contents_c, type_get_contents, 9, GENERIC, 0) \
    X(Type_get_envelope_c, type_get_envelope, 6, GENERIC, 0) \
    X(Type_get_extent_c, type_get_extent, 3, GENERIC, 0) \
    X(Type_get_true_extent_c, type_get_true_extent, 3, GENERIC, 0) \
    X(Type_indexed_c, type_indexed, 5, GENERIC, 0) \
    X(Type_size_c, type_size, 2, GENERIC, 0) \
    X(Type_vector_c, type_vector, 5, GENERIC, 0) \
    X(Unpack_c, unpack, 7, GENERIC, 0) \
    X(Unpack_external_c, unpack_external, 7, GENERIC, 0) \
    X(Win_allocate_c, win_allocate, 6, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_allocate_shared_c, win_allocate_shared, 6, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_create_c, win_create, 6, GENERIC, CLASS_ONE_SIDED | CLASS_COLLECTIVE) \
    X(Win_shared_query_c, win_shared_query, 5, GENERIC, CLASS_ONE_SIDED)

// clang-format on

#define CALLS_EXPORTED(X)                                                                          \
    CALLS_MPI3(X)                                                                                  \
    CALLS_C_POINTER(X) CALLS_VARIADIC(X) CALLS_REMOVED(X) CALLS_SESSIONS(X) CALLS_TOOLS(X)
#define CALLS(X) CALLS_EXPORTED(X) CALLS_MPI4(X) CALLS_LARGE(X)

#define CALL_NUMBER(name, ...) CALL_##name,
#define CALL_ONE(...) +1
enum call_id { CALLS(CALL_NUMBER) CALL_COUNT };
enum { CALL_EXPORTED_COUNT = 0 CALLS_EXPORTED(CALL_ONE) };

/* The look-ups below are for the analysis; the runtime does not link them. Each takes a full name,
 * such as "MPI_Init", or NULL. Any thread may call them. */

/* Returns CALL_COUNT if the table does not have the name. */
enum call_id mpi_call_find(const char *name);

/* Returns NULL for CALL_COUNT. */
const char *mpi_call_name(enum call_id id);

/* Returns the call's CLASS_ bits, or 0 if the table does not have the name. */
unsigned mpi_call_classes(const char *name);
enum collective_op mpi_call_collective_op(const char *name);

/* Whether two names, neither NULL, are equal or are a call and its large-count form. */
bool mpi_calls_are_same(const char *a, const char *b);

#endif
