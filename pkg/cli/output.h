/*
 * Everything that a command prints. All of it escapes control characters, newlines too, so text
 * from a cluster or a file can neither steer the terminal nor forge a line.
 */
#ifndef SLUICE_CLI_OUTPUT_H
#define SLUICE_CLI_OUTPUT_H
#include "command.h"

/* Shown only on a terminal, and never under NO_COLOR. */
enum cli_style { CLI_PLAIN, CLI_BOLD, CLI_DIM, CLI_GOOD, CLI_WARN, CLI_BAD, CLI_ACCENT };

void cli_open_terminal(struct cli *cli);

/* Standard output. cli_write adds to the line, and the other two end it. */
void cli_write(struct cli *cli, enum cli_style style, const char *format, ...) PRINTF_LIKE(3, 4);
void cli_line(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
void cli_newline(struct cli *cli);
/* Under -o json or -o yaml, prints the value and returns true. */
bool cli_print_document(struct cli *cli, const struct json *value);

/* Standard error. */
void cli_note(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints "error: …", keeps code in cli->failure, and returns it. */
int cli_fail(struct cli *cli, int code, const char *format, ...) PRINTF_LIKE(3, 4);
/* One line that is redrawn, on a terminal, once the work has taken a moment. Cheap to call. */
void cli_progress(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
/* Removes that line, as all other output does. */
void cli_progress_end(struct cli *cli);
/* Asks a question that takes yes or no. The end of the input is no. */
bool cli_confirm(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

/* As kubectl shows an age: "45s", "3m10s", "5h", "2d3h". */
struct time_text cli_age(int64_t duration);

/* Aligned columns. It lives in the command's arena. */
struct cli_table;

/* Headings are separated by tabs. One that starts with + is shown only under -o wide. */
struct cli_table *cli_table_new(struct cli *cli, const char *headings);
/* Give every column its cell, row by row, whether it is shown or not. */
void cli_cell(struct cli_table *table, enum cli_style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* A plain cell; "-" for NULL or nothing. */
void cli_cell_text(struct cli_table *table, const char *text);
/* Adds to the last cell. */
void cli_cell_add(struct cli_table *table, enum cli_style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Prints it, and gives back what it holds. */
void cli_table_print(struct cli_table *table);

/* Appends text, escaped and styled. Returns how many characters it shows. */
size_t cli_add_styled(const struct cli *cli, struct buffer *out, enum cli_style style,
                      const char *text);
#endif
