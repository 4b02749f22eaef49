/* Lines, colours, errors, progress and questions. */
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "output.h"
#include "sluice/kube/system.h"

#define PROGRESS_DELAY (500 * MILLISECOND)
#define PROGRESS_PERIOD (100 * MILLISECOND)

/* Declares text, a buffer that holds what the function's own format and arguments give. */
#define FORMAT_INTO(text, format)                                                                  \
    struct buffer text = {0}; /* NOLINT(bugprone-macro-parentheses): a declaration */              \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    buffer_vformat(&(text), format, arguments);                                                    \
    va_end(arguments)

static bool is_terminal(int file)
{
    return isatty(file) && !text_equal(getenv("TERM"), "dumb");
}

static void log_to_terminal(void *context, enum log_level level, const char *message)
{
    cli_note(context, "%s: %s", level == LOG_LEVEL_ERROR ? "error" : "warning", message);
}

void cli_open_terminal(struct cli *cli)
{
    cli->colour = is_terminal(STDOUT_FILENO) && text_is_empty(getenv("NO_COLOR"));
    cli->progress_due = is_terminal(STDERR_FILENO) ? system_uptime() + PROGRESS_DELAY : TIME_NEVER;
    cli->logger = (struct logger){LOG_LEVEL_WARNING, log_to_terminal, cli};
}

size_t cli_add_styled(const struct cli *cli, struct buffer *out, enum cli_style style,
                      const char *text)
{
    static const int codes[] = {[CLI_BOLD] = 1,  [CLI_DIM] = 2,  [CLI_GOOD] = 32,
                                [CLI_WARN] = 33, [CLI_BAD] = 31, [CLI_ACCENT] = 36};
    bool styled = cli->colour && style != CLI_PLAIN && text[0] != '\0';
    if (styled)
        buffer_format(out, "\033[%dm", codes[style]);
    size_t start = out->length, width = 0;
    buffer_add_printable(out, text);
    for (size_t i = start; i < out->length; i++)
        width += ((unsigned char)out->data[i] & 0xC0) != 0x80;
    if (styled)
        buffer_add(out, "\033[0m");
    return width;
}

/* Releases text. */
static void emit(struct cli *cli, FILE *file, enum cli_style style, struct buffer *text,
                 const char *end)
{
    struct buffer shown = {0};
    cli_progress_end(cli);
    cli_add_styled(cli, &shown, style, buffer_text(text));
    buffer_add(&shown, end);
    if (file == stderr)
        fflush(stdout);
    if (!cli->quiet)
        fputs(buffer_text(&shown), file);
    buffer_release(&shown);
    buffer_release(text);
}

void cli_write(struct cli *cli, enum cli_style style, const char *format, ...)
{
    FORMAT_INTO(text, format);
    emit(cli, stdout, style, &text, "");
}

void cli_line(struct cli *cli, const char *format, ...)
{
    FORMAT_INTO(text, format);
    emit(cli, stdout, CLI_PLAIN, &text, "\n");
}

void cli_newline(struct cli *cli)
{
    emit(cli, stdout, CLI_PLAIN, &(struct buffer){0}, "\n");
}

void cli_note(struct cli *cli, const char *format, ...)
{
    FORMAT_INTO(text, format);
    emit(cli, stderr, CLI_PLAIN, &text, "\n");
}

int cli_fail(struct cli *cli, int code, const char *format, ...)
{
    FORMAT_INTO(text, format);
    cli_note(cli, "error: %s", buffer_text(&text));
    buffer_release(&text);
    return cli->failure = code;
}

void cli_progress(struct cli *cli, const char *format, ...)
{
    if (cli->quiet || cli->progress_due == TIME_NEVER || system_uptime() < cli->progress_due)
        return;
    FORMAT_INTO(text, format);
    emit(cli, stderr, CLI_PLAIN, &text, "");
    cli->progress_shown = true;
    cli->progress_due = system_uptime() + PROGRESS_PERIOD;
}

void cli_progress_end(struct cli *cli)
{
    if (cli->progress_shown)
        fputs("\r\033[K", stderr);
    cli->progress_shown = false;
}

bool cli_confirm(struct cli *cli, const char *format, ...)
{
    FORMAT_INTO(text, format);
    emit(cli, stderr, CLI_PLAIN, &text, " [y/N] ");
    char answer[16] = "";
    if (fgets(answer, sizeof answer, stdin) == NULL || !isatty(STDIN_FILENO))
        fputc('\n', stderr);
    answer[strcspn(answer, " \r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

struct time_text cli_age(int64_t duration)
{
    static const struct {
        int64_t below, unit, part; /* seconds; part is 0 where one unit is enough */
        char unit_name, part_name;
    } steps[] = {
        {120, 1, 0, 's', 0},           {600, 60, 1, 'm', 's'},    {10800, 60, 0, 'm', 0},
        {28800, 3600, 60, 'h', 'm'},   {172800, 3600, 0, 'h', 0}, {691200, 86400, 3600, 'd', 'h'},
        {INT64_MAX, 86400, 0, 'd', 0},
    };
    int64_t seconds = MAX_OF(duration, 0) / SECOND;
    size_t i = 0;
    while (seconds >= steps[i].below)
        i++;
    struct time_text age;
    int length = snprintf(age.text, sizeof age.text, "%jd%c", (intmax_t)(seconds / steps[i].unit),
                          steps[i].unit_name);
    int64_t parts = steps[i].part == 0 ? 0 : seconds % steps[i].unit / steps[i].part;
    if (parts > 0)
        snprintf(age.text + length, sizeof age.text - (size_t)length, "%jd%c", (intmax_t)parts,
                 steps[i].part_name);
    return age;
}
