/* The help of the plugin and of each command. */
#include <stdio.h>

#include "commands.h"
#include "flags.h"

static const char exit_codes[] = "Exit codes:\n"
                                 "  0  done\n"
                                 "  1  failed\n"
                                 "  2  bad command line\n"
                                 "  3  done, and found a wait, a change or a fault\n"
                                 "  4  no such object\n"
                                 "  5  not allowed\n"
                                 "  6  a server cannot be reached\n";

void help_print_overview(void)
{
    puts("See Sluice's queues, ask why a job waits, and try a change before making it.\n\n"
         "Usage:\n  kubectl sluice COMMAND [flags]\n\nCommands:");
    for (const struct cli_command *const *command = cli_commands; *command != NULL; command++)
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    printf("\n%s\nRun \"kubectl sluice COMMAND --help\" for a command's flags and examples.\n",
           exit_codes);
    puts("kubectl's own shell completion covers it once kubectl_complete-sluice, a link to this\n"
         "program, is on the PATH.");
}

static void print_indented(const char *text)
{
    while (*text != '\0') {
        int length = (int)strcspn(text, "\n");
        printf("%s%.*s\n", length > 0 ? "  " : "", length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_flag(const struct cli_flag *flag)
{
    char *name = text_format("--%s %s", flag->name, flag->value ? flag->value : "");
    if (flag->letter != 0)
        printf("  -%c, %-27s %s\n", flag->letter, name, flag->help);
    else
        printf("      %-27s %s\n", name, flag->help);
    free(name);
}

void help_print_command(const struct cli_command *command)
{
    printf("%s.\n\n", command->summary);
    if (command->description != NULL)
        printf("%s\n\n", command->description);
    printf("Usage:\n  kubectl sluice %s%s%s\n\nExamples:\n", command->name,
           text_is_empty(command->usage) ? "" : " ", command->usage);
    print_indented(command->examples);
    puts("\nFlags:");
    struct vector flags = {0};
    flags_of(command, &flags);
    VECTOR_FOR_EACH (const struct cli_flag, flag, &flags)
        print_flag(flag);
    vector_release(&flags);
}
