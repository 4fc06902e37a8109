/* A data folder as the target of a copy. */
#include "backup/backup.h"

#include "storage/sqlite/folder.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A full copy is built in this subfolder and then moved up. The subfolder is inside the target,
 * because the target may be a mount point and a rename cannot cross file systems. */
#define STAGING "tripline.unfinished"
#define WAL_INDEX_FILE TL_DATABASE_FILE "-shm"

static const char *const files[] = {TL_DATABASE_FILE, TL_WAL_FILE, WAL_INDEX_FILE, TL_MARK_FILE};

typedef struct target {
    tl_copy_target target;
    const tl_copy_options *options;
    tl_store *store;
    tl_data_folder folder; /* locked during a full copy; unused when copying one room */
    bool is_locked, is_new;
} target;

static void close_store(target *self)
{
    if (self->store)
        self->store->methods->close(self->store);
    self->store = NULL;
}

static void remove_staging(const target *self)
{
    for (size_t i = 0; i < TL_COUNT(files); i++) {
        char path[64];
        snprintf(path, sizeof path, STAGING "/%s", files[i]);
        unlinkat(self->folder.descriptor, path, 0);
    }
    unlinkat(self->folder.descriptor, STAGING, AT_REMOVEDIR);
}

static tl_status write_entries(tl_copy_target *base, tl_store_entry *entries, size_t count,
                               tl_error *err)
{
    tl_store *store = ((target *)base)->store;
    return store->methods->write(store, entries, count, err);
}

static bool remove_file(int folder, const char *file)
{
    return unlinkat(folder, file, 0) == 0 || errno == ENOENT;
}

/* A crash midway leaves the old data, the new data, or a mark file without a database, which a
 * server refuses. A backup gets no mark file, so that a server recognizes it as a copy. */
static bool install_staged(int folder, bool has_mark)
{
    return (!has_mark || renameat(folder, STAGING "/" TL_MARK_FILE, folder, TL_MARK_FILE) == 0) &&
           remove_file(folder, TL_DATABASE_FILE) && remove_file(folder, TL_WAL_FILE) &&
           remove_file(folder, WAL_INDEX_FILE) && fsync(folder) == 0 &&
           renameat(folder, STAGING "/" TL_DATABASE_FILE, folder, TL_DATABASE_FILE) == 0 &&
           fsync(folder) == 0;
}

static tl_status finish(tl_copy_target *base, tl_error *err)
{
    target *self = (target *)base;
    close_store(self);
    if (self->options->room)
        return TL_OK;
    if (tl_data_folder_file_size(&self->folder, STAGING "/" TL_WAL_FILE) > 0)
        return tl_fail(err, TL_ERR_STORAGE,
                       "the database could not be completed; is the disk full?");
    if (!install_staged(self->folder.descriptor, !self->options->is_backup))
        return tl_fail(err, TL_ERR_STORAGE, TL_DATABASE_FILE ": %s", strerror(errno));
    return TL_OK;
}

static void close_target(tl_copy_target *base)
{
    target *self = (target *)base;
    close_store(self);
    if (self->is_locked)
        remove_staging(self);
    if (self->is_locked && self->is_new)
        rmdir(self->folder.path); /* succeeds only if the copy failed and left it empty */
    if (self->folder.path)
        tl_data_folder_close(&self->folder);
    free(self);
}

static tl_status open_staging(target *self, const char *path, tl_error *err)
{
    self->is_new = access(path, F_OK) != 0;
    self->is_locked = tl_data_folder_open(&self->folder, path, TL_STORE_EXCLUSIVE, err) == TL_OK;
    if (!self->is_locked)
        return TL_ERR_STORAGE;
    for (size_t i = 0; i < TL_COUNT(files) && !self->options->replace; i++)
        if (tl_data_folder_file_size(&self->folder, files[i]) >= 0)
            return tl_fail(err, TL_ERR_STORAGE, "it has data already; %s",
                           self->options->is_backup ? "give each backup a folder of its own"
                                                    : "give --replace to overwrite that");
    remove_staging(self);
    size_t size = strlen(path) + sizeof "/" STAGING;
    char *staging = TL_NEW(char, size);
    snprintf(staging, size, "%s/" STAGING, path);
    tl_status status = tl_sqlite_store_open(staging, TL_STORE_EXCLUSIVE, &self->store, err);
    free(staging);
    return status == TL_OK ? self->store->methods->begin_writing(self->store, err) : status;
}

static tl_status open_in_place(target *self, const char *path, tl_error *err)
{
    if (tl_sqlite_store_open(path, TL_STORE_EXCLUSIVE, &self->store, err) != TL_OK)
        return TL_ERR_STORAGE;
    tl_store *store = self->store;
    if (!self->options->replace && store->methods->newest(store, self->options->room))
        return tl_fail(err, TL_ERR_STORAGE, TL_ROOM_EXISTS_MESSAGE,
                       tl_quote(self->options->room).text);
    return store->methods->begin_writing(store, err);
}

tl_status tl_folder_target_open(const char *path, const tl_copy_options *options,
                                tl_copy_target **out, tl_error *err)
{
    target *self = TL_NEW(target, 1);
    *self = (target){{0, SIZE_MAX, write_entries, finish, close_target}, .options = options};
    *out = &self->target;
    tl_status status = (options->room ? open_in_place : open_staging)(self, path, err);
    if (status == TL_OK)
        self->target.time = tl_journal_clock_now(self->store->clock);
    return status;
}
