/* The init container's work, done with no shell: fills the volume that the main container mounts.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "identity.h"
#include "sluice/store/files.h"

/* The main container may run as another user, so mode holds whatever the umask. 0 leaves it. */
static bool put(const char *path, mode_t mode, const void *bytes, size_t length,
                struct error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    bool ok = (file >= 0 && file_write_at(file, 0, bytes, length) &&
               (mode == 0 || fchmod(file, mode) == 0)) ||
              error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return ok;
}

static bool copy_self(const char *path, struct error *error)
{
    struct stat status;
    void *bytes = MAP_FAILED;
    int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (self >= 0 && fstat(self, &status) == 0)
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, self, 0);
    bool ok = bytes != MAP_FAILED ? put(path, 0755, bytes, (size_t)status.st_size, error)
                                  : error_set(error, "/proc/self/exe: %s", strerror(errno));
    if (bytes != MAP_FAILED)
        munmap(bytes, (size_t)status.st_size);
    if (self >= 0)
        close(self);
    return ok;
}

bool executor_install(const char *folder, const char *report, struct error *error)
{
    struct arena arena = {0};
    struct identity_text text;
    bool ok = copy_self(arena_format(&arena, "%s/sluice-executor", folder), error) &&
              identity_make(&text, error) &&
              put(arena_format(&arena, "%s/" IDENTITY_KEY_FILE, folder), 0644, text.key,
                  strlen(text.key), error) &&
              put(arena_format(&arena, "%s/" IDENTITY_CERTIFICATE_FILE, folder), 0644,
                  text.certificate, strlen(text.certificate), error) &&
              put(report, 0, text.fingerprint, strlen(text.fingerprint), error);
    arena_release(&arena);
    return ok;
}
