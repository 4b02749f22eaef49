/* kubectl sluice validate. */
#include "commands.h"
#include "files.h"
#include "output.h"

static bool print_document(struct cli *cli, const struct validation *validation)
{
    const struct manifests *manifests = validation->manifests;
    struct json *document = json_new(&cli->arena, JSON_OBJECT);
    json_put_int(document, "objects", (int64_t)validation->objects);
    json_put_int(document, "rows", (int64_t)validation->rows);
    json_put_int(document, "skipped", (int64_t)manifests->skipped);
    json_put_int(document, "errors", (int64_t)manifests->findings.errors);
    json_put_int(document, "warnings", (int64_t)manifests->findings.warnings);
    findings_encode(&manifests->findings, json_open_array(document, "findings"));
    return cli_print_document(cli, document);
}

static void print_lines(struct cli *cli, const struct validation *validation)
{
    const struct manifests *manifests = validation->manifests;
    struct buffer line = {0};
    VECTOR_FOR_EACH (const struct finding, finding, &manifests->findings.all) {
        buffer_clear(&line);
        finding_render(&line, finding);
        cli_write(cli, finding->severity == SEVERITY_ERROR ? CLI_BAD : CLI_WARN, "%s", line.data);
        cli_newline(cli);
    }
    buffer_release(&line);
    cli_write(cli, CLI_PLAIN, "Checked %s", cli_counted(cli, validation->objects, "object"));
    if (validation->rows > 0)
        cli_write(cli, CLI_PLAIN, " and %s", cli_counted(cli, validation->rows, "row"));
    if (manifests->skipped > 0)
        cli_write(cli, CLI_PLAIN, ", skipped %s",
                  cli_counted(cli, manifests->skipped, "unrelated document"));
    cli_line(cli, ": %s, %s.", cli_counted(cli, manifests->findings.errors, "error"),
             cli_counted(cli, manifests->findings.warnings, "warning"));
}

static int validate(struct cli *cli, struct cli_files *files)
{
    const struct findings *findings = &files->manifests.findings;
    virtual_cluster_open(files->validation.cluster);
    validation_run(&files->validation);
    /* A generator that failed upstream in a pipe must not pass for a clean result. */
    if (files->manifests.objects.count + files->manifests.tables.count + findings->errors == 0)
        return cli_fail(cli, CLI_FAILED, "the files hold no objects");
    if (!print_document(cli, &files->validation))
        print_lines(cli, &files->validation);
    return findings->errors > 0 || (findings->warnings > 0 && cli_switch(cli, "strict"))
               ? CLI_FINDINGS
               : CLI_OK;
}

static int run(struct cli *cli)
{
    struct cli_files files = {0};
    enum purpose purpose = cli_switch(cli, "partial") ? PURPOSE_PARTIAL : PURPOSE_VALIDATE;
    int code = cli_files_open(cli, &files, purpose) ? validate(cli, &files) : cli->failure;
    cli_files_close(&files);
    return code;
}

const struct cli_command cli_validate_command = {
    .name = "validate",
    .summary = "Check files, with no cluster",
    .usage = "-f FILES",
    .description =
        "Reports what the API server and Sluice's webhooks would refuse, names that lead nowhere,\n"
        "quota that nobody can reach and jobs that can never start, each with its file and line.\n"
        "Exits with 3 if there is an error.",
    .examples = "# Check a folder in CI, and fail on warnings too\n"
                "kubectl sluice validate -R -f queues/ --strict\n"
                "\n"
                "# Check a Job whose queue is not in the file\n"
                "kubectl sluice validate --partial -f job.yaml\n"
                "\n"
                "# Check what kustomize builds\n"
                "kubectl kustomize overlays/prod | kubectl sluice validate -f -",
    .flags =
        (const struct cli_flag[]){
            CLI_FILE_FLAGS,
            {"partial", 0, NULL, "the cluster may have what the files lack, so only warn of that",
             NULL},
            {"strict", 0, NULL, "exit with 3 on warnings too", NULL},
            {0},
        },
    .shared = CLI_OFFLINE | CLI_OUTPUT | CLI_CONFIGURATION,
    .max_arguments = CLI_ANY_NUMBER,
    .run = run,
};
