/* Preloaded into a server. Its system clock is ahead by the seconds in the file $CLOCK_STEP, which
 * may be negative. The monotonic clock is left alone, as it is by a real step. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static long step(void)
{
    char text[32] = "";
    const char *path = getenv("CLOCK_STEP");
    /* By system calls, because a sanitizer may ask for the time before it is ready. */
    long file = path ? syscall(SYS_openat, AT_FDCWD, path, O_RDONLY) : -1;
    if (file < 0)
        return 0;
    syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    return strtol(text, NULL, 10);
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (result == 0 && clock_id == CLOCK_REALTIME)
        tp->tv_sec += step();
    return result;
}

__attribute__((visibility("default"))) int gettimeofday(struct timeval *restrict tv,
                                                        void *restrict tz)
{
    (void)tz;
    struct timespec now = {0};
    int result = clock_gettime(CLOCK_REALTIME, &now);
    *tv = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return result;
}

/* The kernel does not know of the step. Only a deadline on the system clock is as late as this. */
__attribute__((visibility("default"))) int
pthread_cond_timedwait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex,
                       const struct timespec *restrict abstime)
{
    if (abstime->tv_sec < 1000000000)
        return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, abstime);
    struct timespec real = {abstime->tv_sec - step(), abstime->tv_nsec};
    return pthread_cond_clockwait(cond, mutex, CLOCK_REALTIME, &real);
}
