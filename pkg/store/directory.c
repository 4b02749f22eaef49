/* Output as files: DIRECTORY/UID/PART. It touches no other name, so the volume may hold more. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"
#include "sluice/store/files.h"

#define FOLDER STORE_PART_COUNT
#define FLUSH_CHECK MILLISECOND

/* Leaves errno. */
static int open_folder(const struct store *store, const char *uid, bool make)
{
    char *path = text_format("%s/%s", store->options.directory, uid);
    int folder = -1;
    if (!make || mkdir(path, 0770) == 0 || errno == EEXIST)
        folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    free(path);
    return folder;
}

static bool fail(const struct store *store, const char *verb, int cause, struct error *error)
{
    return error_set(error, "cannot %s %s: %s", verb, store->options.directory, strerror(cause));
}

struct store_draft *store_draft_open(struct store *store, const char *uid, struct error *error)
{
    if (!starts_with_uid(uid) || uid[UID_BYTES] != '\0') {
        error_set(error, "%s is not a UID", uid);
        return NULL;
    }
    struct store_draft *draft = ALLOC(struct store_draft);
    draft->store = store;
    memcpy(draft->uid, uid, UID_BYTES);
    draft->files[FOLDER] = open_folder(store, uid, true);
    bool ok = draft->files[FOLDER] >= 0;
    for (enum store_part part = 0; part < STORE_PART_COUNT; part++) {
        draft->files[part] = ok ? openat(draft->files[FOLDER], part_name(part),
                                         O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660)
                                : -1;
        ok = draft->files[part] >= 0;
    }
    if (ok)
        return draft;
    fail(store, "write to", errno, error);
    store_draft_close(draft);
    return NULL;
}

int64_t store_draft_size(const struct store_draft *draft, enum store_part part)
{
    struct stat status;
    return fstat(draft->files[part], &status) == 0 ? status.st_size : 0;
}

bool store_draft_write(struct store_draft *draft, enum store_part part, int64_t offset,
                       const void *bytes, size_t length, struct error *error)
{
    return file_write_at(draft->files[part], offset, bytes, length) ||
           fail(draft->store, "write to", errno, error);
}

void store_draft_clear(struct store_draft *draft, enum store_part part)
{
    if (store_draft_size(draft, part) > 0 && ftruncate(draft->files[part], 0) != 0)
        log_warning(draft->store->options.logger, "cannot empty %s/%s: %s", draft->uid,
                    part_name(part), strerror(errno));
}

void store_draft_close(struct store_draft *draft)
{
    if (draft == NULL)
        return;
    for (size_t i = 0; i < DRAFT_FILES; i++) {
        if (draft->files[i] >= 0)
            close(draft->files[i]);
    }
    free(draft);
}

bool directory_is_flushing(const struct store_task *task)
{
    for (size_t i = 0; i < task->flush_count; i++) {
        if (aio_error(&task->flushes[i]) == EINPROGRESS)
            return true;
    }
    return false;
}

static void check_flushes(struct store_task *task)
{
    if (directory_is_flushing(task)) {
        task_later(task, check_flushes, FLUSH_CHECK);
        return;
    }
    bool ok = true;
    /* Some file systems cannot flush a folder, so only the parts count. */
    for (size_t i = 0; ok && i < STORE_PART_COUNT; i++) {
        int cause = i < task->flush_count ? aio_error(&task->flushes[i]) : EAGAIN;
        ok = cause == 0 || fail(task->store, "write to", cause, &task->error);
    }
    task_end(task, ok ? STORE_OK : STORE_FAILED);
}

/* A flush can take seconds, which the loop does not have. */
void directory_flush(struct store_task *task)
{
    for (; task->flush_count < DRAFT_FILES; task->flush_count++) {
        struct aiocb *flush = &task->flushes[task->flush_count];
        flush->aio_fildes = task->draft->files[task->flush_count];
        flush->aio_sigevent.sigev_notify = SIGEV_NONE;
        if (aio_fsync(O_SYNC, flush) != 0)
            break;
    }
    task_later(task, check_flushes, FLUSH_CHECK);
}

void directory_read(struct store_task *task)
{
    int folder = open_folder(task->store, task->uid, false);
    int file =
        folder < 0 ? -1 : openat(folder, part_name(task->part), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    ssize_t count = file < 0 ? -1 : 1;
    while (count > 0 && task->body.length < task->length) {
        char piece[64 << 10];
        count = pread(file, piece, MIN_OF(sizeof piece, task->length - task->body.length),
                      task->offset + (int64_t)task->body.length);
        if (count > 0)
            buffer_append(&task->body, piece, (size_t)count);
    }
    int status = count >= 0 ? STORE_OK : errno == ENOENT ? STORE_ABSENT : STORE_FAILED;
    if (count < 0)
        fail(task->store, "read", errno, &task->error);
    if (file >= 0)
        close(file);
    if (folder >= 0)
        close(folder);
    task_end(task, status);
}

bool directory_list(struct store_task *task)
{
    DIR *entries = opendir(task->store->options.directory);
    if (entries == NULL)
        return fail(task->store, "read", errno, &task->error);
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
        if (starts_with_uid(entry->d_name) && entry->d_name[UID_BYTES] == '\0')
            vector_push(&task->uids, arena_text(&task->arena, entry->d_name));
    }
    closedir(entries);
    return true;
}

bool directory_remove(const struct store *store, const char *uid, struct error *error)
{
    int folder = open_folder(store, uid, false);
    if (folder < 0)
        return errno == ENOENT || fail(store, "delete from", errno, error);
    for (enum store_part part = 0; part < STORE_PART_COUNT; part++)
        unlinkat(folder, part_name(part), 0);
    close(folder);
    char *path = text_format("%s/%s", store->options.directory, uid);
    bool ok = rmdir(path) == 0 || errno == ENOENT || fail(store, "delete from", errno, error);
    free(path);
    return ok;
}
