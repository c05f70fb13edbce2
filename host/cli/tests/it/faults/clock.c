/* Preloaded, it moves the wall clock by the seconds that the link at OFFSET names. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    char seconds[32] = {0};
    int result = syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_REALTIME && readlink(OFFSET, seconds, sizeof seconds - 1) > 0)
        time->tv_sec += atol(seconds);
    return result;
}

/* A holder starts with an empty environment, and must see the same clock. */
int execvp(const char *file, char *const argv[]) {
    static char *preload[] = {"LD_PRELOAD=" LIBRARY, NULL};
    return execvpe(file, argv, environ && *environ ? environ : preload);
}
