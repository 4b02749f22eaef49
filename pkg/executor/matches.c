/* Walks a folder along the parts of a glob. */
#include "matches.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sluice/store/files.h"

#define MAX_VISITED 1000000

struct walk {
    struct matches *matches;
    struct vector parts;
    struct buffer path;
    bool found;
};

bool glob_check(const char *glob, struct error *error)
{
    char *fenced = text_format("/%s/", glob);
    bool inside = glob[0] != '\0' && glob[0] != '/' && strstr(fenced, "/../") == NULL;
    free(fenced);
    if (strlen(glob) > ARTIFACT_MAX_NAME_BYTES)
        return error_set(error, "a glob is longer than %d bytes", ARTIFACT_MAX_NAME_BYTES);
    return inside || error_set(error, "\"%s\" must be a relative path with no .. in it", glob);
}

static void add(struct walk *walk)
{
    struct matches *matches = walk->matches;
    walk->found = true;
    if (map_get(&matches->known, walk->path.data) != NULL)
        return;
    if (matches->names.count == ARTIFACT_MAX_COUNT) {
        matches->overflowed = true;
        return;
    }
    char *name = arena_text(&matches->arena, walk->path.data);
    vector_push(&matches->names, name);
    map_put(&matches->known, name, name);
}

static void search(struct walk *walk, int parent, const char *name, size_t part);

/* The entry has met the parts before the given one. */
static void visit(struct walk *walk, int folder, const char *name, size_t part)
{
    struct stat status;
    size_t length = walk->path.length;
    buffer_format(&walk->path, "%s%s", length > 0 ? "/" : "", name);
    bool is_folder = fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                     S_ISDIR(status.st_mode) && walk->path.length <= ARTIFACT_MAX_NAME_BYTES;
    if (is_folder)
        search(walk, folder, name, part);
    else if (part == walk->parts.count)
        add(walk);
    buffer_truncate(&walk->path, length);
}

static void search(struct walk *walk, int parent, const char *name, size_t part)
{
    const char *pattern = vector_at(&walk->parts, part);
    bool any_depth = text_equal(pattern, "**");
    if (any_depth)
        search(walk, parent, name, part + 1);
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *entries = folder >= 0 ? fdopendir(folder) : NULL;
    if (entries == NULL) {
        if (folder >= 0)
            close(folder);
        if (pattern == NULL && walk->path.length > 0)
            add(walk); /* Opening it again says why it is left out. */
        return;
    }
    struct matches *matches = walk->matches;
    for (const struct dirent *entry; !matches->overflowed && (entry = readdir(entries)) != NULL;) {
        const char *child = entry->d_name;
        matches->overflowed = ++matches->visited > MAX_VISITED;
        if (text_equal(child, ".") || text_equal(child, ".."))
            continue;
        if (pattern == NULL || (any_depth && child[0] != '.'))
            visit(walk, folder, child, part);
        else if (fnmatch(pattern, child, FNM_PERIOD) == 0)
            visit(walk, folder, child, part + 1);
    }
    closedir(entries);
}

bool matches_add(struct matches *matches, int folder, const char *glob)
{
    struct walk walk = {.matches = matches};
    char *rest = arena_text(&matches->arena, glob);
    for (char *part; (part = strsep(&rest, "/")) != NULL;) {
        if (part[0] != '\0' && !text_equal(part, "."))
            vector_push(&walk.parts, part);
    }
    search(&walk, folder, ".", 0);
    vector_release(&walk.parts);
    buffer_release(&walk.path);
    return walk.found;
}

void matches_release(struct matches *matches)
{
    vector_release(&matches->names);
    map_release(&matches->known);
    arena_release(&matches->arena);
}
