#include "storage/sqlite/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MARK_SIZE = 20 }; /* 19 digits and a line end */

/* A new folder survives a power cut only once its parent has been synced. */
static void sync_parent(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int parent = folder < 0 ? -1 : openat(folder, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0) {
        (void)fsync(parent);
        close(parent);
    }
    if (folder >= 0)
        close(folder);
}

/* Works like mkdir -p. Returns false, with errno set, if a folder cannot be created. */
static bool make_folders(char *path)
{
    for (char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        char saved = *end;
        *end = '\0';
        bool missing = access(path, F_OK) != 0 && errno == ENOENT;
        bool failed = missing && mkdir(path, saved ? 0777 : 0700) != 0 && errno != EEXIST;
        if (missing && !failed)
            sync_parent(path);
        *end = saved;
        if (failed)
            return false;
    }
    return true;
}

/* The lock is on the folder itself, so it leaves no file behind and ends with the process. */
static tl_status lock(tl_data_folder *folder, tl_store_mode mode, tl_error *err)
{
    if (flock(folder->descriptor, (mode == TL_STORE_READ_ONLY ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0)
        return TL_OK;
    if (errno != EWOULDBLOCK)
        return tl_fail(err, TL_ERR_STORAGE, "it cannot be locked: %s", strerror(errno));
    if (mode == TL_STORE_READ_ONLY) {
        folder->is_served = true;
        return TL_OK;
    }
    bool only_read = flock(folder->descriptor, LOCK_SH | LOCK_NB) == 0;
    return tl_fail(err, TL_ERR_STORAGE, "it is in use by %s",
                   only_read ? "`tripline replay`, `backup` or `restore`" : "another server");
}

tl_status tl_data_folder_open(tl_data_folder *folder, const char *path, tl_store_mode mode,
                              tl_error *err)
{
    *folder = (tl_data_folder){.path = tl_strdup(path), .descriptor = -1, .mark_descriptor = -1};
    if (mode == TL_STORE_EXCLUSIVE && !make_folders(folder->path))
        return tl_fail(err, TL_ERR_STORAGE, "it cannot be made: %s", strerror(errno));
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return tl_fail(err, TL_ERR_STORAGE, "it cannot be opened: %s", strerror(errno));
    return lock(folder, mode, err);
}

void tl_data_folder_close(tl_data_folder *folder)
{
    if (folder->mark_descriptor >= 0)
        close(folder->mark_descriptor);
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    free(folder->path);
}

int64_t tl_data_folder_file_size(const tl_data_folder *folder, const char *file)
{
    struct stat found;
    return fstatat(folder->descriptor, file, &found, 0) == 0 ? found.st_size : -1;
}

tl_store_entry_id tl_data_folder_read_mark(const tl_data_folder *folder)
{
    char text[MARK_SIZE + 1] = {0};
    int descriptor = openat(folder->descriptor, TL_MARK_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    bool is_complete = read(descriptor, text, MARK_SIZE) == MARK_SIZE;
    close(descriptor);
    return is_complete ? strtoll(text, NULL, 10) : 0;
}

void tl_data_folder_write_mark(tl_data_folder *folder, tl_store_entry_id newest)
{
    if (folder->mark_descriptor < 0) {
        folder->mark_descriptor =
            openat(folder->descriptor, TL_MARK_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
        (void)fsync(folder->descriptor); /* a folder that loses the file would pass for a copy */
    }
    char text[MARK_SIZE + 2];
    snprintf(text, sizeof text, "%019" PRId64 "\n", newest);
    /* Ignore a failure: the mark then lags behind the database, which is safe. */
    if (pwrite(folder->mark_descriptor, text, MARK_SIZE, 0) < 0)
        return;
}
