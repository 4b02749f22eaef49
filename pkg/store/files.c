/* Checks artifact names, and opens them one part at a time. */
#include "sluice/store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool artifact_name_check(const char *name, struct error *error)
{
    size_t length = strlen(name);
    if (length > ARTIFACT_MAX_NAME_BYTES)
        return error_set(error, "the name is longer than %d bytes", ARTIFACT_MAX_NAME_BYTES);
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t character;
        size = text_next_character(name + at, length - at, &character);
        if (size == 0 || text_is_control(character))
            return error_set(error, "the name is not printable UTF-8");
    }
    for (const char *part = name;; part++) {
        size_t size = strcspn(part, "/");
        if (size <= 2 && strspn(part, ".") >= size)
            return error_set(error, "the name must be relative, with no empty, . or .. part");
        part += size;
        if (*part == '\0')
            return true;
    }
}

/* Closes parent, and keeps errno. */
static int descend(int parent, const char *part, int flags, unsigned mode)
{
    int fd = openat(parent, part, flags | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK, mode);
    int cause = errno;
    struct stat status;
    if (fd < 0 && fstatat(parent, part, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISLNK(status.st_mode))
        cause = ELOOP;
    close(parent);
    errno = cause;
    return fd;
}

int artifact_open(int folder, const char *name, int flags, unsigned mode, struct error *error)
{
    if (!artifact_name_check(name, error))
        return -1;
    char path[ARTIFACT_MAX_NAME_BYTES + 1], *part = path, *slash;
    memcpy(path, name, strlen(name) + 1);
    int fd = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    for (; fd >= 0 && (slash = strchr(part, '/')) != NULL; part = slash + 1) {
        *slash = '\0';
        if ((flags & O_CREAT) != 0)
            mkdirat(fd, part, 0777);
        fd = descend(fd, part, O_PATH | O_DIRECTORY, 0);
    }
    if (fd >= 0)
        fd = descend(fd, part, flags, mode);
    struct stat status;
    if (fd < 0) {
        error_set(error, "%s",
                  errno == ELOOP ? "a symbolic link is not followed" : strerror(errno));
    } else if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(error, "it is not a regular file");
        close(fd);
        fd = -1;
    }
    return fd;
}

bool file_write_at(int file, int64_t offset, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count =
            pwrite(file, (const char *)bytes + done, length - done, offset + (int64_t)done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX_OF(count, 0);
    }
    return true;
}
