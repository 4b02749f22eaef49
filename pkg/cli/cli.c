/* Finds the command, reads its flags and runs it. */
#include "sluice/cli.h"

#include <errno.h>
#include <stdio.h>

#include "client.h"
#include "commands.h"
#include "flags.h"
#include "output.h"

#define COMPLETION_PROGRAM "kubectl_complete-sluice"

const struct cli_command *command_named(const char *name)
{
    for (const struct cli_command *const *command = cli_commands; *command != NULL; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

static int refuse_command(struct cli *cli, const char *name)
{
    struct spelling spelling = {.word = name};
    for (const struct cli_command *const *command = cli_commands; *command != NULL; command++)
        spelling_offer(&spelling, (*command)->name);
    if (spelling.best != NULL)
        return cli_fail(cli, CLI_USAGE, "unknown command \"%s\"; did you mean %s?", name,
                        spelling.best);
    return cli_fail(cli, CLI_USAGE, "unknown command \"%s\"; see kubectl sluice --help", name);
}

static int dispatch(struct cli *cli, char *const *words, size_t count)
{
    if (count == 1 && text_equal(words[0], "--version"))
        return cli_version_command.run(cli);
    size_t place = flags_find_command(words, count);
    bool help = place < count && text_equal(words[place], "help");
    if (place + help == count) {
        help_print_overview();
        return CLI_OK;
    }
    cli->command = command_named(words[place + help]);
    if (cli->command == NULL)
        return refuse_command(cli, words[place + help]);
    const struct cli_flag *open;
    struct error error;
    bool ok = help || (flags_read(cli, words, place, &open, &error) &&
                       flags_read(cli, words + place + 1, count - place - 1, &open, &error));
    if (help || cli_switch(cli, "help")) {
        help_print_command(cli->command);
        return CLI_OK;
    }
    if (!ok || !flags_check(cli, &error))
        return cli_fail(cli, CLI_USAGE, "%s (see kubectl sluice %s --help)", error.message,
                        cli->command->name);
    return cli->command->run(cli);
}

int cli_main(int count, char **arguments, const char *version)
{
    struct cli cli = {.version = version};
    size_t word_count = count > 0 ? (size_t)count - 1 : 0;
    int code = CLI_OK;
    cli_open_terminal(&cli);
    if (count > 0 && text_equal(basename(arguments[0]), COMPLETION_PROGRAM))
        completion_print(&cli, arguments + 1, word_count);
    else if (word_count > 0 && text_equal(arguments[1], "__complete"))
        completion_print(&cli, arguments + 2, word_count - 1);
    else
        code = dispatch(&cli, arguments + 1, word_count);
    cli_progress_end(&cli);
    if (fflush(stdout) != 0 || ferror(stdout))
        code = errno == EPIPE
                   ? CLI_FAILED
                   : cli_fail(&cli, CLI_FAILED, "cannot write the output: %s", strerror(errno));
    cli_disconnect(&cli);
    vector_release(&cli.arguments);
    vector_release(&cli.program);
    vector_release(&cli.given);
    arena_release(&cli.arena);
    return code;
}
