/* kubectl sluice convert. */
#include "commands.h"
#include "conversion.h"
#include "files.h"
#include "output.h"

static void print_objects(struct cli *cli, const struct manifests *manifests)
{
    if (cli->format == CLI_JSON) {
        struct json *list = json_new(&cli->arena, JSON_OBJECT);
        json_put_text(list, "apiVersion", "v1");
        json_put_text(list, "kind", "List");
        VECTOR_FOR_EACH (const struct manifest, manifest, &manifests->objects)
            json_put(json_open_array(list, "items"), NULL, manifest->json);
        cli_print_document(cli, list);
        return;
    }
    cli->format = CLI_YAML;
    VECTOR_FOR_EACH (const struct manifest, manifest, &manifests->objects) {
        if (manifest_index > 0)
            cli_line(cli, "---");
        cli_print_document(cli, manifest->json);
    }
}

static int convert(struct cli *cli, struct manifests *manifests)
{
    size_t converted = 0;
    VECTOR_FOR_EACH (const struct manifest, manifest, &manifests->objects)
        converted += cli_convert_manifest(manifest, &manifests->findings);
    findings_sort(&manifests->findings);
    /* Part of the objects must not reach a kubectl apply --prune further down the pipe. */
    if (!cli_print_findings(cli, &manifests->findings))
        return CLI_FAILED;
    if (manifests->objects.count == 0)
        return cli_fail(cli, CLI_FAILED, "the files hold no objects");
    print_objects(cli, manifests);
    size_t others = manifests->skipped + manifests->tables.count;
    if (others > 0)
        cli_note(cli, "Left out %s.", cli_counted(cli, others, "unrelated document"));
    cli_note(cli, "Converted %zu of %s.", converted,
             cli_counted(cli, manifests->objects.count, "object"));
    return CLI_OK;
}

static int run(struct cli *cli)
{
    if (cli_flag(cli, "filename") == NULL)
        return cli_fail(cli, CLI_USAGE, "name the files with -f");
    struct manifests manifests = {0};
    cli_read_manifests(cli, &manifests);
    int code = convert(cli, &manifests);
    manifests_release(&manifests);
    return code;
}

const struct cli_command cli_convert_command = {
    .name = "convert",
    .summary = "Rewrite Kueue's v1beta1 manifests as v1beta2",
    .usage = "-f FILES",
    .description =
        "Prints every object in the files, with Kueue's objects and Configuration as v1beta2. It\n"
        "needs no cluster and changes no file. Comments are not kept, and anchors are expanded.\n"
        "If there is an error, it prints no object.",
    .examples = "# Convert a file\n"
                "kubectl sluice convert -f queues.yaml > queues-v1beta2.yaml\n"
                "\n"
                "# Convert a folder, and check the result\n"
                "kubectl sluice convert -R -f queues/ | kubectl sluice validate -f -",
    .flags = (const struct cli_flag[]){CLI_FILE_FLAGS, {0}},
    .shared = CLI_OUTPUT,
    .max_arguments = CLI_ANY_NUMBER,
    .run = run,
};
