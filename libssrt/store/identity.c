#include "libssrt/store/identity.h"

#include "libssrt/base/clock.h"
#include "libssrt/base/origin.h"
#include "libssrt/base/process.h"
#include "libssrt/sdk/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>

/* PROGRAM_MAX limits the program's part of a file name, so that the whole name fits in NAME_MAX. */
enum { COMMAND_MAX = 4096, PROGRAM_MAX = 160, START_TIME_FIELD = 22 };

static char command[COMMAND_MAX], path[PATH_MAX], program[NAME_MAX + 1];
static size_t command_size;

static void read_command(void *unused) {
    (void)unused;
    command_size = process_read_file("/proc/self/cmdline", command, sizeof command);
}

/* The program is named after the path given to exec rather than /proc/self/exe. For a script or a
 * link, that is the name that the user typed. */
void identity_start(void) {
    const char *executed = (const char *)getauxval(AT_EXECFN);
    if (!executed)
        executed = program_invocation_name;
    ssrt_in_helper_thread(read_command, NULL);
    if (sys(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) < 0)
        text_add(&(struct text){path, 0, sizeof path}, executed);
    if (text_starts_with(executed, "/proc/") || text_starts_with(executed, "/dev/fd/"))
        executed = path;
    text_add(&(struct text){program, 0, sizeof program}, text_base_name(executed));
}

const char *identity_program(void) {
    return program;
}

const char *identity_command(void) {
    return command;
}

const char *identity_file_name(const struct settings *settings, int rank) {
    static char name[NAME_MAX + 1];
    const char *stem = settings->output_filename[0] ? settings->output_filename : program;
    size_t length = strnlen(stem, PROGRAM_MAX);
    while (length && (stem[length] & 0xc0) == 0x80) /* do not cut inside a UTF-8 character */
        length--;
    struct text text = TEXT_IN(name);
    text_add_some(&text, stem, length);
    text_add(&text, ".");
    text_add(&text, settings->type);
    if (rank >= 0) {
        text_add(&text, ".R");
        text_add_number(&text, (uint64_t)rank, 0);
    }
    text_add(&text, ".");
    text_add(&text, origin_code());
    text_add_number(&text, (uint64_t)process->pid, 0);
    return name;
}

static uint64_t start_time(void) {
    char line[1024];
    /* Without the dot, QEMU's user emulation would answer with a time of its own. */
    process_read_file("/proc/self/./stat", line, sizeof line);
    const char *at = strrchr(line, ')'); /* field 2, the name, ends here */
    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? text_number(at + 1) : 0;
}

static uint64_t inode_of(const char *file) {
    struct stat status = {0};
    sys(newfstatat, AT_FDCWD, file, &status, 0);
    return status.st_ino;
}

/* Counts the processors that are online, from a list such as "0-3,8". */
static uint64_t count_cpus(void) {
    char list[1024];
    uint64_t count = 0;
    process_read_file("/sys/devices/system/cpu/online", list, sizeof list);
    for (const char *at = list; *at >= '0' && *at <= '9'; at += *at == ',') {
        uint64_t first = text_number(at);
        at += strspn(at, "0123456789");
        count += 1 + (*at == '-' ? text_number(at + 1) - first : 0);
        at += strcspn(at, ",");
    }
    return count;
}

static void ask_kernel(void *argument) {
    static struct utsname system;
    static char boot_id[64];
    struct format_process_record *record = argument;
    char khz[32];
    sys(uname, &system);
    process_read_file("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id);
    process_read_file("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", khz, sizeof khz);
    record->host = format_text_of(system.nodename);
    record->machine = format_text_of(system.machine);
    record->boot_id = (struct format_text){boot_id, strcspn(boot_id, "\n")};
    record->start_time = start_time();
    record->pid_namespace = inode_of("/proc/thread-self/ns/pid");
    record->time_namespace = inode_of("/proc/thread-self/ns/time");
    record->cpus = count_cpus();
    record->cpu_mhz = text_number(khz) / 1000;
}

const struct format_process_record *identity_record(const struct settings *settings) {
    static struct format_process_record record;
    static struct statfs file_system;
    sys(statfs, settings->output_directory, &file_system);
    record = (struct format_process_record){
        .run_id = format_text_of(settings->run_id),
        .program = format_text_of(program),
        .path = format_text_of(path),
        .command = {command, command_size},
        .experiments = format_text_of(settings->type),
        .marching_orders = format_text_of(settings->marching_orders),
        .origin = format_text_of(origin_code()),
        .selected_ranks = format_text_of(settings->ranks),
        .pid = (uint64_t)process->pid,
        .parent_pid = (uint64_t)sys(getppid),
        .file_system = (uint32_t)file_system.f_type,
        .clock = ssrt_ticks_are_cycles ? FORMAT_CLOCK_CYCLES : FORMAT_CLOCK_NANOSECONDS,
        .ticks = clock_origin.ticks,
        .monotonic_ns = clock_origin.monotonic_ns,
        .realtime_ns = clock_origin.realtime_ns,
    };
    ssrt_in_helper_thread(ask_kernel, &record);
    return &record;
}
