/* Answers kubectl's shell completion: a word and its help on each line, then a directive. */
#include <stdio.h>

#include "commands.h"
#include "flags.h"

/* Cobra's bits. */
enum directive { OFFER_FILES = 0, NO_SPACE = 2, NO_FILES = 4 };

void cli_offer(struct cli *cli, const char *word, const char *help)
{
    if (!text_has_prefix(word, cli->completing))
        return;
    struct buffer line = {0};
    buffer_add_printable(&line, word);
    printf("%s%s%s\n", buffer_text(&line), help ? "\t" : "", help ? help : "");
    buffer_release(&line);
    cli->offered_a_stem |= strchr(word, '/') != NULL && strchr(word, '/')[1] == '\0';
}

static void offer_flags(struct cli *cli)
{
    struct vector flags = {0};
    flags_of(cli->command, &flags);
    VECTOR_FOR_EACH (const struct cli_flag, flag, &flags)
        cli_offer(cli, arena_format(&cli->arena, "--%s", flag->name), flag->help);
    vector_release(&flags);
}

static enum directive offer_value(struct cli *cli, const struct cli_flag *flag)
{
    if (flag->complete != NULL)
        flag->complete(cli);
    else if (text_has_prefix(flag->value, "FILE") || text_has_prefix(flag->value, "DIR"))
        return OFFER_FILES;
    return NO_FILES;
}

static enum directive offer(struct cli *cli, char *const *words, size_t count)
{
    size_t place = flags_find_command(words, count);
    if (place == count || (text_equal(words[place], "help") && place + 1 == count)) {
        for (const struct cli_command *const *command = cli_commands; *command; command++)
            cli_offer(cli, (*command)->name, (*command)->summary);
        return NO_FILES;
    }
    cli->command = command_named(words[place]);
    if (cli->command == NULL)
        return NO_FILES;
    const struct cli_flag *open = NULL;
    struct error ignored;
    flags_read(cli, words, place, &open, &ignored);
    flags_read(cli, words + place + 1, count - place - 1, &open, &ignored);
    size_t name_length = strcspn(cli->completing, "=");
    if (open == NULL && cli->completing[0] == '-' && cli->completing[name_length] == '=') {
        char *name = arena_bytes(&cli->arena, cli->completing, name_length);
        flags_read(cli, &name, 1, &open, &ignored);
        cli->completing += open != NULL ? name_length + 1 : 0;
    }
    if (open != NULL)
        return offer_value(cli, open);
    if (cli->completing[0] == '-')
        offer_flags(cli);
    else if (cli->command->complete != NULL && cli->arguments.count < cli->command->max_arguments)
        cli->command->complete(cli);
    return NO_FILES;
}

void completion_print(struct cli *cli, char *const *words, size_t count)
{
    cli->quiet = true;
    cli->completing = count > 0 ? words[count - 1] : "";
    unsigned directive = offer(cli, words, count > 0 ? count - 1 : 0);
    printf(":%u\n", directive | (cli->offered_a_stem ? NO_SPACE : 0));
}
