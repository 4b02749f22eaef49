/* What the commands that take -f share. */
#ifndef SLUICE_CLI_FILES_H
#define SLUICE_CLI_FILES_H
#include "command.h"
#include "sluice/config.h"
#include "sluice/validate.h"

#define CLI_FILE_FLAGS                                                                             \
    {"filename", 'f', "FILE", "a file, a folder, or - for standard input; may be repeated", NULL}, \
    {                                                                                              \
        "recursive", 'R', NULL, "also read the folders inside a folder", NULL                      \
    }

struct cli_files {
    struct config *config;
    struct manifests manifests;
    struct validation validation;
};

/* Reads what -f and the arguments name. */
void cli_read_manifests(struct cli *cli, struct manifests *manifests);
/*
 * Reads the files and the Configuration, and makes a virtual cluster that is not open yet. Prints
 * why it fails. Close the files in any case.
 */
bool cli_files_open(struct cli *cli, struct cli_files *files, enum purpose purpose);
/* On standard error. Fails if one is an error. */
bool cli_print_findings(struct cli *cli, const struct findings *findings);
/* Validates, and prints the findings on standard error. Fails if there is an error. */
bool cli_files_accept(struct cli *cli, struct cli_files *files);
void cli_files_close(struct cli_files *files);
/* "1 job", "2 jobs", in the command's arena. */
const char *cli_counted(struct cli *cli, size_t count, const char *noun);
#endif
