/* Moves known amounts through each family of C's calls, each with a file of its own. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static char data[10000];
static volatile size_t hundred = 100; /* unknown to the compiler, so that fortified calls remain */
static long moved;

static void plain(void) {
    int file = open("plain", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 500; i++)
        moved += write(file, data, 10); /* piecemeal */
    struct iovec parts[] = {{data, 2000}, {data, 3000}};
    moved += writev(file, parts, 2);
    moved += pwrite(file, data, sizeof data, 10000);
    fsync(file);
    lseek(file, 0, SEEK_SET);
    moved += read(file, data, hundred);
    moved += pread(file, data, hundred, 19950);
    moved += preadv(file, parts, 2, 0);
    int copy = open("copy", O_WRONLY | O_CREAT, 0600);
    moved += sendfile(copy, file, NULL, 700);
    moved += read(copy, data, 1); /* fails */
    close(copy);
    close(file);
}

static void streams(void) {
    FILE *file = fopen("stdio", "w+");
    for (int i = 0; i < 10000; i++)
        fprintf(file, "%09d\n", i); /* printed */
    for (int i = 0; i < 5000; i++)
        putc_unlocked('x', file);
    fflush(file);
    fclose(file);
    file = fopen("stdio", "r");
    while (getc_unlocked(file) != EOF)
        moved++;
    file = freopen("wide", "w", file);
    fputws(L"seven\n\n", file);
    fclose(file);
    fputs("never closed", fopen("unclosed", "w"));
    file = popen("echo 123456789", "r"); // NOLINT(cert-env33-c): popen's stream is under test
    moved += (long)fread(data, 1, sizeof data, file);
    pclose(file);
}

/* One descriptor stands for three things in turn. */
static void reuse(void) {
    int file = open("before", O_WRONLY | O_CREAT, 0600), other = creat("after", 0600), ends[2];
    moved += write(file, data, 11);
    dup2(other, file);
    moved += write(file, data, 22);
    syscall(SYS_close, file);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    moved += send(ends[0], data, 33, 0);
    moved += recv(ends[1], data, hundred, 0);
}

int main(void) {
    plain();
    streams();
    reuse();
    return open("missing", O_RDONLY) >= 0;
}
