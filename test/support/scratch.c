/* A throwaway working folder for one test. */
#include "support/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/unit.h"

#define PREFIX "sluice-scratch-"

void scratch_enter(void)
{
    const char *parent = getenv("TMPDIR");
    char *folder = text_format("%s/" PREFIX "XXXXXX", text_is_empty(parent) ? "/tmp" : parent);
    ck_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
    free(folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void scratch_leave(void)
{
    char *folder = getcwd(NULL, 0);
    ck_assert(folder != NULL && text_has_prefix(strrchr(folder, '/'), "/" PREFIX));
    ck_assert_int_eq(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    free(folder);
}

void scratch_write(const char *path, const char *text)
{
    if (strchr(path, '/') != NULL) {
        char *folder = text_format("%.*s", (int)strcspn(path, "/"), path);
        mkdir(folder, 0700);
        free(folder);
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0700);
    ck_assert(write(file, text, strlen(text)) == (ssize_t)strlen(text));
    close(file);
}
