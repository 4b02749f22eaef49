/* Reads the files that a command line names. */
#include "files.h"

#include <unistd.h>

#include "client.h"
#include "output.h"
#include "snapshot.h"

const char *cli_counted(struct cli *cli, size_t count, const char *noun)
{
    return arena_format(&cli->arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* As for kubectl, a,b is two files, unless there is one of that name. */
static void read_paths(struct cli *cli, struct manifests *manifests, const char *paths)
{
    const char *separators = access(paths, F_OK) == 0 ? "" : ",";
    for (char *rest = arena_text(&cli->arena, paths); rest != NULL;) {
        const char *path = strsep(&rest, separators);
        cli_progress(cli, "Reading %s", path);
        manifests_read(manifests, path, cli_switch(cli, "recursive"));
    }
}

void cli_read_manifests(struct cli *cli, struct manifests *manifests)
{
    for (size_t i = 0; cli_flag_at(cli, "filename", i) != NULL; i++)
        read_paths(cli, manifests, cli_flag_at(cli, "filename", i));
    /* What the shell makes of -f *.yaml. */
    VECTOR_FOR_EACH (const char, path, &cli->arguments)
        read_paths(cli, manifests, path);
}

bool cli_files_open(struct cli *cli, struct cli_files *files, enum purpose purpose)
{
    if (cli_flag(cli, "filename") == NULL) {
        cli_fail(cli, CLI_USAGE, "name the files with -f");
        return false;
    }
    files->config = cli_load_config(cli);
    bool is_live = purpose == PURPOSE_DIFF;
    const char *namespace = is_live ? cli_namespace(cli) : cli_flag(cli, "namespace");
    if (files->config == NULL)
        return false;
    cli_read_manifests(cli, &files->manifests);
    files->validation =
        (struct validation){.manifests = &files->manifests,
                            .cluster = virtual_cluster_new(&files->config->settings,
                                                           is_live ? system_now() : VIRTUAL_EPOCH),
                            .namespace = text_is_empty(namespace) ? "default" : namespace,
                            .namespace_is_given = !text_is_empty(namespace),
                            .purpose = purpose};
    return true;
}

bool cli_print_findings(struct cli *cli, const struct findings *findings)
{
    struct buffer line = {0};
    VECTOR_FOR_EACH (const struct finding, finding, &findings->all) {
        buffer_clear(&line);
        finding_render(&line, finding);
        cli_note(cli, "%s", line.data);
    }
    buffer_release(&line);
    if (findings->errors > 0)
        cli_fail(cli, CLI_FAILED, "the files have %s", cli_counted(cli, findings->errors, "error"));
    return findings->errors == 0;
}

bool cli_files_accept(struct cli *cli, struct cli_files *files)
{
    const struct manifests *manifests = &files->manifests;
    virtual_cluster_open(files->validation.cluster);
    validation_run(&files->validation);
    if (!cli_print_findings(cli, &manifests->findings))
        return false;
    if (manifests->skipped > 0)
        cli_note(cli, "Skipped %s.", cli_counted(cli, manifests->skipped, "unrelated document"));
    if (files->validation.objects + files->validation.rows > 0)
        return true;
    cli_fail(cli, CLI_FAILED, "the files hold no queue, job or other object that Sluice acts on");
    return false;
}

void cli_files_close(struct cli_files *files)
{
    virtual_cluster_free(files->validation.cluster);
    vector_release(&files->validation.cues);
    manifests_release(&files->manifests);
    config_free(files->config);
}
