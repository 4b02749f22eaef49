/* The shared flags, and the syntax of kubectl's: --name=v, --name v, -n v, -nv, -Aw, and --. */
#include "flags.h"

#include "output.h"
#include "resource.h"
#include "sluice/manifest/trace.h"

static void complete_format(struct cli *cli)
{
    cli_offer(cli, "json", NULL);
    cli_offer(cli, "yaml", NULL);
    cli_offer(cli, "wide", NULL);
}

static void complete_namespace(struct cli *cli)
{
    cli_offer_names(cli, "namespaces", "");
}

static const struct shared_flag {
    unsigned group; /* 0: every command has it */
    struct cli_flag flag;
} shared_flags[] = {
    {CLI_NAMESPACE,
     {"namespace", 'n', "NAME", "the namespace; by default the context's", complete_namespace}},
    {CLI_OFFLINE, {"namespace", 'n', "NAME", "the namespace of what names none", NULL}},
    {CLI_ALL_NAMESPACES, {"all-namespaces", 'A', NULL, "look in every namespace", NULL}},
    {CLI_SELECTOR, {"selector", 'l', "LABELS", "only what has these labels, as in a=b,c!=d", NULL}},
    {CLI_OUTPUT, {"output", 'o', "FORMAT", "json, yaml or wide", complete_format}},
    {CLI_OUTPUT, {"no-headers", 0, NULL, "leave out the headings of tables", NULL}},
    {CLI_CONFIGURATION, {"config", 0, "FILE", "the manager's Configuration", NULL}},
    {CLI_MANAGER,
     {"sluice-namespace", 0, "NAME",
      "where Sluice runs; by default $SLUICE_NAMESPACE, sluice-system or kueue-system",
      complete_namespace}},
    {CLI_CLUSTER,
     {"kubeconfig", 0, "FILE", "the kubeconfig; by default $KUBECONFIG, or ~/.kube/config", NULL}},
    {CLI_CLUSTER, {"context", 0, "NAME", "the kubeconfig's context to use", NULL}},
    {CLI_CLUSTER, {"as", 0, "USER", "act as this user", NULL}},
    {CLI_CLUSTER, {"as-group", 0, "GROUP", "act as a member of this group; may be repeated", NULL}},
    {CLI_CLUSTER,
     {"request-timeout", 0, "DURATION", "how long a server may stay silent; by default 30s", NULL}},
    {CLI_OFFLINE, {"kubeconfig", 0, "FILE", "allowed, for aliases, but not read", NULL}},
    {CLI_OFFLINE, {"context", 0, "NAME", "the same", NULL}},
    {0, {"help", 'h', NULL, "show this help", NULL}},
};

void flags_of(const struct cli_command *command, struct vector *flags)
{
    for (const struct cli_flag *flag = command ? command->flags : NULL; flag && flag->name; flag++)
        vector_push(flags, (void *)flag);
    for (size_t i = 0; i < ARRAY_LENGTH(shared_flags); i++)
        if (command == NULL || (shared_flags[i].group & ~command->shared) == 0)
            vector_push(flags, (void *)&shared_flags[i].flag);
}

static const struct cli_flag *find_by_name(const struct vector *flags, const char *name)
{
    VECTOR_FOR_EACH (const struct cli_flag, flag, flags)
        if (text_equal(flag->name, name))
            return flag;
    return NULL;
}

static const struct cli_flag *find_by_letter(const struct vector *flags, char letter)
{
    VECTOR_FOR_EACH (const struct cli_flag, flag, flags)
        if (flag->letter == letter)
            return flag;
    return NULL;
}

size_t flags_find_command(char *const *words, size_t count)
{
    struct vector flags = {0};
    flags_of(NULL, &flags);
    size_t at = 0;
    for (; at < count && words[at][0] == '-'; at++) {
        const char *word = words[at];
        const struct cli_flag *flag = NULL;
        if (word[1] == '-')
            flag = find_by_name(&flags, word + 2);
        else if (word[1] != '\0' && word[2] == '\0')
            flag = find_by_letter(&flags, word[1]);
        at += flag != NULL && flag->value != NULL;
    }
    vector_release(&flags);
    return MIN_OF(at, count);
}

struct reading {
    struct cli *cli;
    struct vector flags;
    const struct cli_flag *open; /* waits for the next word */
    struct error *error;
};

static bool give(struct reading *reading, const struct cli_flag *flag, const char *value)
{
    reading->open = flag->value != NULL && value == NULL ? flag : NULL;
    if (reading->open != NULL)
        return true;
    if (value == NULL)
        value = "true";
    /* As kubectl spells it. */
    if (text_equal(flag->name, "dry-run") &&
        (text_equal(value, "client") || text_equal(value, "server")))
        value = "true";
    else if (text_equal(flag->name, "dry-run") && text_equal(value, "none"))
        value = "false";
    if (flag->value == NULL && !text_equal(value, "true") && !text_equal(value, "false"))
        return error_set(reading->error, "--%s is true or false, not \"%s\"", flag->name, value);
    struct cli_given *given = ARENA_NEW(&reading->cli->arena, struct cli_given, 1);
    *given = (struct cli_given){flag, value};
    vector_push(&reading->cli->given, given);
    return true;
}

static bool read_long(struct reading *reading, const char *word)
{
    size_t length = strcspn(word, "=");
    const char *name = arena_bytes(&reading->cli->arena, word, length);
    const struct cli_flag *flag = find_by_name(&reading->flags, name);
    if (flag != NULL)
        return give(reading, flag, word[length] == '=' ? word + length + 1 : NULL);
    struct spelling spelling = {.word = name};
    VECTOR_FOR_EACH (const struct cli_flag, known, &reading->flags)
        spelling_offer(&spelling, known->name);
    if (spelling.best != NULL)
        return error_set(reading->error, "unknown flag --%s; did you mean --%s?", name,
                         spelling.best);
    return error_set(reading->error, "unknown flag --%s", name);
}

static bool read_letters(struct reading *reading, const char *letters)
{
    for (const char *at = letters; *at != '\0'; at++) {
        const struct cli_flag *flag = find_by_letter(&reading->flags, *at);
        if (flag == NULL)
            return error_set(reading->error, "unknown flag -%c", *at);
        if (at[1] == '=')
            return give(reading, flag, at + 2);
        if (flag->value != NULL)
            return give(reading, flag, at[1] != '\0' ? at + 1 : NULL);
        give(reading, flag, NULL);
    }
    return true;
}

bool flags_read(struct cli *cli, char *const *words, size_t count, const struct cli_flag **open,
                struct error *error)
{
    struct reading reading = {.cli = cli, .error = error};
    flags_of(cli->command, &reading.flags);
    struct vector *rest = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        char *word = words[i];
        if (rest != NULL)
            vector_push(rest, word);
        else if (reading.open != NULL)
            ok = give(&reading, reading.open, word);
        else if (text_equal(word, "--"))
            rest = cli->command->takes_program ? &cli->program : &cli->arguments;
        else if (text_has_prefix(word, "--"))
            ok = read_long(&reading, word + 2);
        else if (word[0] == '-' && word[1] != '\0')
            ok = read_letters(&reading, word + 1);
        else
            vector_push(&cli->arguments, word);
    }
    vector_release(&reading.flags);
    *open = reading.open;
    return ok && (*open == NULL || error_set(error, "--%s needs a value", (*open)->name));
}

bool flags_check(struct cli *cli, struct error *error)
{
    static const char *const formats[] = {
        [CLI_WIDE] = "wide", [CLI_JSON] = "json", [CLI_YAML] = "yaml"};
    const struct cli_command *command = cli->command;
    if (cli->arguments.count < command->min_arguments)
        return error_set(error, "%s needs %s", command->name, command->usage);
    if (cli->arguments.count > command->max_arguments)
        return error_set(error, "unexpected argument \"%s\"",
                         (const char *)cli->arguments.items[command->max_arguments]);
    const char *format = (command->shared & CLI_OUTPUT) ? cli_flag(cli, "output") : NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (text_equal(format, formats[i])) {
            cli->format = (enum cli_format)i;
            return true;
        }
    }
    return error_set(error, "--output is json, yaml or wide, not \"%s\"", format);
}

const char *cli_flag_at(const struct cli *cli, const char *name, size_t index)
{
    VECTOR_FOR_EACH (const struct cli_given, given, &cli->given)
        if (text_equal(given->flag->name, name) && index-- == 0)
            return given->value;
    return NULL;
}

const char *cli_flag(const struct cli *cli, const char *name)
{
    const char *value = NULL;
    VECTOR_FOR_EACH (const struct cli_given, given, &cli->given)
        if (text_equal(given->flag->name, name))
            value = given->value;
    return value;
}

bool cli_switch(const struct cli *cli, const char *name)
{
    return text_equal(cli_flag(cli, name), "true");
}

bool cli_flag_duration(struct cli *cli, const char *name, int64_t *duration)
{
    const char *text = cli_flag(cli, name);
    if (text != NULL && (!duration_parse_with_days(text, duration) || *duration < 0)) {
        cli_fail(cli, CLI_USAGE, "--%s is a duration such as 90s, 1h30m or 7d, not \"%s\"", name,
                 text);
        return false;
    }
    return true;
}
