/* Preload this to stand in for a kernel that can count any event. Each counter reads as zero.
 * REFUSED_TYPE may name one type of event that the kernel is to refuse. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...) {
    long a[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    if (number != SYS_perf_event_open)
        return real(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    const char *refused = getenv("REFUSED_TYPE");
    if (!refused || ((struct perf_event_attr *)a[0])->type != strtoul(refused, NULL, 10))
        return open("/dev/zero", O_RDWR);
    errno = ENOENT;
    return -1;
}

int ioctl(int file, unsigned long request, ...) {
    va_list list;
    va_start(list, request);
    void *argument = va_arg(list, void *);
    va_end(list);
    if (_IOC_TYPE(request) == _IOC_TYPE(PERF_EVENT_IOC_ENABLE))
        return 0;
    return (int)syscall(SYS_ioctl, file, request, argument, 0L, 0L, 0L);
}
