/* Reading a command line as kubectl does. */
#ifndef SLUICE_CLI_FLAGS_H
#define SLUICE_CLI_FLAGS_H
#include "command.h"

struct cli_given {
    const struct cli_flag *flag;
    const char *value;
};

/* Appends the command's own flags and then its shared ones. NULL takes all shared ones. */
void flags_of(const struct cli_command *command, struct vector *flags);
/* The place of the command's name among the words, which shared flags may precede; or count. */
size_t flags_find_command(char *const *words, size_t count);
/* Fills in cli from the words. If the last flag lacks its value, that fails and sets *open. */
bool flags_read(struct cli *cli, char *const *words, size_t count, const struct cli_flag **open,
                struct error *error);
/* Checks the number of arguments and the shared flags' values, and sets the format. */
bool flags_check(struct cli *cli, struct error *error);

void help_print_overview(void);
void help_print_command(const struct cli_command *command);
/* Prints what kubectl's completion reads. The last word is the one being typed. */
void completion_print(struct cli *cli, char *const *words, size_t count);
/* NULL if there is none of that name. */
const struct cli_command *command_named(const char *name);
#endif
