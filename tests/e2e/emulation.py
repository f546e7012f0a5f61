"""Says which tests QEMU's emulation of a single process cannot serve, for scripts/test-aarch64.

Each key is a reason. Its value lists patterns, in which only * is special, for FILE::TEST without
the two `test_` prefixes and `.py`. A pattern without parameters matches all of them.
"""

import re
from typing import Optional

# These run in a virtual machine with a real kernel.
NEED_A_KERNEL = {
    "it is about the kernel": "aarch64::kernel_*",
    "there is no perf_event_open, seccomp or vDSO": """
        hazards::serial[*-prof_hwctime* hazards::an_unmeasured_child_gets_its_own_sigio
        samplers::fast_sampling_* samplers::page_faults samplers::marching_orders_name_a_counter
        samplers::the_pcsamp_listing
        symbols::cxx_namesakes_* symbols::compressed_and_damaged_* survival::a_lesser_system_*
        summary::a_crash_has_its_line_without_shared_mappings python::reused_code_objects
        damage::one_bad_file outlined::regions_and_tasks numa::TestThisMachine::*
    """,
    "signals and new processes do not behave quite as under Linux": """
        hazards::serial[alternate_stacks-* hazards::serial[fatal_signals-*
        hazards::serial[helper_threads-* hazards::serial[process_ways-*
        hazards::serial[queue_notice-* hazards::serial[signal_actions-*
        hazards::serial[sigwait_all-* hazards::serial[spawn_family-*
        hazards::serial[fork_threads-* hazards::serial[omp_threads-*
        hazards::replaced_allocator[fork_threads-*
        hazards::serial[surroundings-* hazards::no_thread_ends_twice hazards::hooks_only_pass_*
        life::signal_point[crash* life::signal_point[*overflow* life::signal_point[raise=35*
        python::a_crash_and_the_imports hazards::serial[segv_recover-*
        hazards::the_runtime_of_llvm[omp_threads-* stacks::chains[alternate-*
        summary::a_crash_has_its_line summary::a_killed_process_that_*
    """,
    "the time to translate the runtime's code counts as the runtime's": """
        heap::every_entry_point io::every_family_of_calls stacks::libraries_that_share_an_address
        symbols::fortran_module_procedures symbols::line_tables_only symbols::generated_code_*
        omp::stacks_continue_into_the_opener
    """,
    "the emulator's memory counts as the program's": """
        series::work_sleep_io_and_memory_* series::a_leak_is_found series::a_slowdown_is_found
        summary::a_healthy_program_in_a_pipeline
    """,
}

# These are skipped.
CANNOT_RUN = {
    "it reports on exceptions, and the fpe experiment needs x86-64": """
        json_schema::sscompare json_schema::prof html*::*
    """,
    "it needs a program that is installed only for x86-64": """
        *::*lammps* real_programs::* mpi_programs::* package::* foreign::go symbols::rust_names
        stacks::without_proc counter_choice::* mpi_runs::around_the_launcher
        conditions::melt_* trace_matching::real_programs prof_mpi::the_launchers_own_file_*
        summary::a_short_run_names_an_interval_that_does escapes::helpers
    """,
    "it needs a tracer, a sanitizer or Valgrind, which would see the emulator": """
        io::real_programs_agree_with_strace heap::a_real_program_agrees_with_valgrind
        heap::each_library_costs_the_same samplers::the_top_functions_agree_with_perf
        file_system::a_rank_makes_few_requests file_system::a_large_file_*
        exports::a_file_is_opened_* ssaggregate::no_other_file_is_opened_*
        foreign::sanitizers sanitizers::*
        ssrun::sanitized_program_starts ideal::* hazards::exact_counts
    """,
    "it needs perf_event_open, and also MPI or a second core, which the virtual machine lacks": """
        numa::TestThisMachine::test_the_threads_that_work_*
        hazards::the_runtime_of_llvm[omp_constructs-prof_hwctime*
    """,
    "it would see QEMU's own message or signal mask": """
        ssusage::the_ending_passes_through[*SEGV* ssusage::the_command_inherits_*
    """,
    "it needs another user, or seccomp under a program for x86-64": """
        docs::slurm launchers::interactive_slurm_shell survival::without_root_*
        survival::a_full_disk survival::a_file_size_limit survival::plain_writes_*
        samplers::fast_sampling_falls_back_* numa::a_forbidden_call
    """,
    "it holds times to the program's plan, and translating the code adds to them": """
        omp::mpi_inside_a_region omp::hybrid_efficiency omp::an_incidental_team_*
        omp::planted[clang* omp::code_of_gcc_on_the_runtime_of_llvm omp::findings[*clang]
        omp::teams_of_changing_size[clang] python::pcsamp_and_other_outputs
        trace_waits::the_report_leads_with_who_waited_for_whom
        trace_waits::planted_waits_on_clocks_far_apart[mpich] omp::planted[gfortran-*-passive]
        omp::a_rank_without_regions_* series::each_way_of_waiting_in_mpi[openmpi]
        conditions::usage_is_current_* conditions::the_runtime_is_one_function
    """,
    "it expects a short start, and starting MPI or Python takes most of an emulated run": """
        python::an_exception_thrown_through_generators python::openmp_workers_have_*
        symbols::fortran_calls_without_a_line wording::rows_of_zeros_*
        summary::a_thread_that_listens_* escapes::cures[command3-*
    """,
    "it expects no warning of overhead, and the emulated processor is too slow for that": """
        symbols::plt_and_vdso symbols::moved_and_rebuilt_binaries prof_mpi::first_screen_*
        sscompare::two_builds sscompare::mpi_sites sscompare::a_program_that_was_rebuilt
        sscompare_gate::a_directory_of_runs samplers::fast_sampling_is_fast_*
    """,
    "it needs polls in quick succession, and the emulated processor is too slow for that": """
        mpi_counts::untimed_polls
    """,
    "it takes too long": """
        python::samples_that_take_longer_than_the_interval
        life::many_threads_and_points_stay_small[threads* samplers::progress_threads_*
    """,
}


def reason_in(table: dict[str, str], test: str) -> Optional[str]:
    name = re.sub(r".*test_(\w+)\.py::(?:test_)?", r"\1::", test)
    for reason, patterns in table.items():
        for pattern in patterns.split():
            if re.fullmatch(re.escape(pattern).replace(r"\*", ".*") + r"(\[.*)?", name):
                return reason
    return None
