/* Preloaded into a server. While the file $DISK_HANGS exists a sync does not return, and while
 * $DISK_FAILS exists it fails. Otherwise it succeeds: no test cuts the power. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int exists(const char *variable)
{
    const char *path = getenv(variable);
    return path && access(path, F_OK) == 0;
}

__attribute__((visibility("default"))) int fsync(int fd)
{
    (void)fd;
    while (exists("DISK_HANGS"))
        usleep(2000);
    if (!exists("DISK_FAILS"))
        return 0;
    errno = EIO;
    return -1;
}

__attribute__((visibility("default"))) int fdatasync(int fildes)
{
    return fsync(fildes);
}
