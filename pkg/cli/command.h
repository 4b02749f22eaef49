/* What a command is, and how it reads its command line. */
#ifndef SLUICE_CLI_COMMAND_H
#define SLUICE_CLI_COMMAND_H
#include "sluice/json.h"

enum cli_exit {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,
    CLI_FINDINGS = 3, /* the command worked, and found a wait, a change or a fault */
    CLI_NOT_FOUND = 4,
    CLI_FORBIDDEN = 5,
    CLI_UNREACHABLE = 6,
};

struct cli;

/* Offers the values that may come next, through cli_offer. */
typedef void cli_completer(struct cli *cli);

struct cli_flag {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* how help calls it, such as "FILE"; NULL for a switch */
    const char *help;
    cli_completer *complete; /* NULL offers file names for FILE and DIR, and otherwise nothing */
};

/* The flags that commands share. */
enum cli_shared {
    CLI_CLUSTER = 1,        /* --kubeconfig, --context, --as, --as-group, --request-timeout */
    CLI_NAMESPACE = 2,      /* -n */
    CLI_ALL_NAMESPACES = 4, /* -A */
    CLI_SELECTOR = 8,       /* -l */
    CLI_OUTPUT = 16,        /* -o json|yaml|wide, --no-headers */
    CLI_MANAGER = 32,       /* --sluice-namespace */
    CLI_CONFIGURATION = 64, /* --config */
    CLI_OFFLINE = 128, /* in place of the first two: -n, and a --kubeconfig and --context unread */
};

#define CLI_ANY_NUMBER SIZE_MAX

struct cli_command {
    const char *name;
    const char *summary;          /* one line, without a full stop */
    const char *usage;            /* what follows the name, such as "KIND/NAME" */
    const char *description;      /* wrapped by hand; or NULL */
    const char *examples;         /* lines; help indents them */
    const struct cli_flag *flags; /* ends with {0}; or NULL */
    unsigned shared;              /* a set of enum cli_shared */
    size_t min_arguments, max_arguments;
    bool takes_program;      /* what follows -- goes to cli->program */
    cli_completer *complete; /* for its arguments; or NULL */
    /* Returns an enum cli_exit, or a code of its own that its help names. */
    int (*run)(struct cli *cli);
};

enum cli_format { CLI_TABLE, CLI_WIDE, CLI_JSON, CLI_YAML };

struct cli {
    const struct cli_command *command;
    struct vector arguments, program; /* of char */
    enum cli_format format;
    struct arena arena;   /* lasts until the command ends */
    struct logger logger; /* prints warnings and errors */
    const char *version;

    struct vector given;    /* of struct cli_given */
    const char *completing; /* the word so far, while completing */
    struct cli_connection *connection;
    bool colour, progress_shown, quiet, offered_a_stem;
    int64_t progress_due;
    int failure; /* the exit code of the last error that was printed */
};

/* The last value given, or NULL. */
const char *cli_flag(const struct cli *cli, const char *name);
/* The value of each use of a flag in turn, from 0; NULL after the last. */
const char *cli_flag_at(const struct cli *cli, const char *name, size_t index);
bool cli_switch(const struct cli *cli, const char *name);
/* Go's syntax, and days as in "7d". Leaves *duration if absent; prints an error if it is bad. */
bool cli_flag_duration(struct cli *cli, const char *name, int64_t *duration);

/* For completers. Skips a word that does not start with what was typed. help may be NULL. */
void cli_offer(struct cli *cli, const char *word, const char *help);
#endif
