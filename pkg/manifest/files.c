/* Finds files, and reads their bytes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sluice/manifest.h"

#define STANDARD_INPUT "<stdin>"

static void fail(struct manifests *manifests, const char *path, const char *cause)
{
    manifests->incomplete = true;
    findings_add(&manifests->findings, SEVERITY_ERROR,
                 (struct origin){.file = arena_text(&manifests->arena, path)}, NULL, "%s", cause);
}

/* Stops just past the limit, which parsing then reports. */
static void read_descriptor(struct manifests *manifests, const char *name, int descriptor)
{
    struct buffer bytes = {0};
    char block[65536];
    ssize_t count = 0;
    while (bytes.length <= MANIFEST_MAX_BYTES &&
           (count = read(descriptor, block, sizeof(block))) > 0)
        buffer_append(&bytes, block, (size_t)count);
    if (count < 0)
        fail(manifests, name, strerror(errno));
    else
        manifests_parse(manifests, name, buffer_text(&bytes), bytes.length);
    buffer_release(&bytes);
}

static void read_file(struct manifests *manifests, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail(manifests, path,
             strstr(path, "://") == NULL ? strerror(errno)
                                         : "URLs are not fetched; pipe the download into -f -");
        return;
    }
    read_descriptor(manifests, path, descriptor);
    close(descriptor);
}

static bool has_known_extension(const char *name)
{
    static const char *const extensions[] = {".yaml", ".yml", ".json", ".csv", ".tsv"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot != NULL && i < ARRAY_LENGTH(extensions); i++) {
        if (strcasecmp(dot, extensions[i]) == 0)
            return true;
    }
    return false;
}

/* Leaves out .git, the "._" twins that macOS adds, and the lock files of spreadsheets. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !text_has_prefix(entry->d_name, "~$");
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Returns the number of files. Like kubectl, it follows no link to a folder, so it cannot loop. */
static size_t read_folder(struct manifests *manifests, const char *folder, bool recursive)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, compare_names);
    if (count < 0)
        fail(manifests, folder, strerror(errno));
    size_t files = count < 0;
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                                 entries[i]->d_name);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            files += recursive ? read_folder(manifests, path, true) : 0;
        } else if (has_known_extension(path)) {
            read_file(manifests, path);
            files++;
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
    return files;
}

void manifests_read(struct manifests *manifests, const char *path, bool recursive)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        read_descriptor(manifests, STANDARD_INPUT, STDIN_FILENO);
    else if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        read_file(manifests, path);
    else if (read_folder(manifests, path, recursive) == 0)
        fail(manifests, path,
             recursive ? "holds no .yaml, .yml, .json or .csv file"
                       : "holds no .yaml, .yml, .json or .csv file; -R reads the folders in it");
}
