/* kubectl sluice preflight. */
#include "preflight.h"

#include "client.h"
#include "commands.h"
#include "files.h"
#include "output.h"
#include "snapshot.h"

#define KUEUE_MANAGER KUEUE_SELECTOR ",app.kubernetes.io/component=controller"
#define OLDEST_MINOR_VERSION 31

struct preflight_finding {
    enum preflight_weight weight;
    const char *object, *message;
};

void preflight_find(struct preflight *preflight, enum preflight_weight weight, const char *object,
                    const char *format, ...)
{
    struct arena *arena = &preflight->cli->arena;
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    struct preflight_finding *finding = ARENA_NEW(arena, struct preflight_finding, 1);
    *finding = (struct preflight_finding){weight, arena_text(arena, object),
                                          arena_text(arena, buffer_text(&message))};
    vector_push(&preflight->findings, finding);
    buffer_release(&message);
}

const struct json *preflight_list(struct preflight *preflight, const char *path,
                                  const char *selector)
{
    struct cli *cli = preflight->cli;
    struct json *items = NULL;
    struct reply reply =
        cli_collect(cli, (struct cli_listing){.path = path, .label_selector = selector}, &items);
    if (reply.status == 404)
        return json_new(&cli->arena, JSON_ARRAY);
    if (kube_succeeded(&reply))
        return items;
    cli_fail_reply(cli, &reply, "cannot list %s", strrchr(path, '/') + 1);
    return NULL;
}

static bool find_manager(struct preflight *preflight, const char *selector,
                         const struct json **deployment)
{
    const struct json *found = preflight_list(preflight, "/apis/apps/v1/deployments", selector);
    *deployment = json_first(found);
    if (json_count(found) > 1)
        preflight_find(preflight, PREFLIGHT_BLOCKER, "Deployments",
                       "%zu have the labels %s, and only one manager can be replaced",
                       json_count(found), selector);
    return found != NULL;
}

/* Kueue runs on older versions than Sluice does. */
static bool check_cluster(struct preflight *preflight)
{
    if (preflight->kueue == NULL)
        preflight_find(preflight, PREFLIGHT_WARNING, "Kueue",
                       "no Deployment has the labels " KUEUE_MANAGER
                       ". If Kueue is installed under "
                       "others, the steps do not see it, its webhooks or its APIServices");
    struct reply reply = cli_send(preflight->cli, "GET", "/version", NULL);
    if (!kube_succeeded(&reply)) {
        cli_fail_reply(preflight->cli, &reply, "cannot read the version of Kubernetes");
        return false;
    }
    /* Providers add to the number, as in "30+". */
    const char *minor = json_text(json_get(reply.body, "minor"));
    if (!text_is_empty(minor) && strtol(minor, NULL, 10) < OLDEST_MINOR_VERSION)
        preflight_find(preflight, PREFLIGHT_BLOCKER, "Kubernetes",
                       "is 1.%s, and Sluice needs 1.%d or later", minor, OLDEST_MINOR_VERSION);
    return true;
}

static bool inspect(struct preflight *preflight)
{
    if (!find_manager(preflight, KUEUE_MANAGER, &preflight->kueue) ||
        !find_manager(preflight, SLUICE_SELECTOR, &preflight->sluice))
        return false;
    if (preflight->to_kueue)
        preflight->config = cli_load_config(preflight->cli);
    else if (!check_cluster(preflight) || !preflight_read_configuration(preflight))
        return false;
    return preflight->config != NULL && preflight_check_objects(preflight) &&
           preflight_list_steps(preflight);
}

static int compare_findings(const void *a, const void *b)
{
    return strcmp(((const struct preflight_finding *)a)->object,
                  ((const struct preflight_finding *)b)->object);
}

static struct json *encode(struct preflight *preflight)
{
    struct json *report = json_new(&preflight->cli->arena, JSON_OBJECT);
    struct json *blockers = json_open_array(report, "blockers");
    struct json *warnings = json_open_array(report, "warnings");
    vector_sort(&preflight->findings, compare_findings);
    VECTOR_FOR_EACH (const struct preflight_finding, finding, &preflight->findings) {
        struct json *item =
            json_open_object(finding->weight == PREFLIGHT_BLOCKER ? blockers : warnings, NULL);
        json_put_text(item, "object", finding->object);
        json_put_text(item, "message", finding->message);
    }
    json_put(report, "steps", preflight->steps);
    return report;
}

static void print_findings(struct cli *cli, const char *heading, enum cli_style style,
                           const struct json *findings)
{
    if (json_count(findings) == 0)
        return;
    cli_write(cli, style, "%s", heading);
    cli_newline(cli);
    JSON_FOR_EACH (finding, findings)
        cli_line(cli, "  %s: %s", json_text(json_get(finding, "object")),
                 json_text(json_get(finding, "message")));
    cli_newline(cli);
}

static void print_report(struct cli *cli, const struct json *report)
{
    const struct json *blockers = json_get(report, "blockers");
    const struct json *warnings = json_get(report, "warnings");
    print_findings(cli, "Blockers", CLI_BAD, blockers);
    print_findings(cli, "Warnings", CLI_WARN, warnings);
    cli_write(cli, CLI_BOLD, "Steps");
    cli_newline(cli);
    size_t left = 0;
    JSON_FOR_EACH (step, json_get(report, "steps")) {
        bool done = json_bool(json_get(step, "done"), false);
        const char *detail = json_text(json_get(step, "detail"));
        left += !done;
        cli_write(cli, done ? CLI_GOOD : CLI_ACCENT, "  %s", done ? "done " : "to do");
        cli_line(cli, "  %s%s%s", json_text(json_get(step, "step")), detail == NULL ? "" : ": ",
                 detail == NULL ? "" : detail);
    }
    cli_newline(cli);
    cli_line(cli, "%s, %s, %s to do.", cli_counted(cli, json_count(blockers), "blocker"),
             cli_counted(cli, json_count(warnings), "warning"), cli_counted(cli, left, "step"));
}

static int print_configuration(const struct preflight *preflight)
{
    struct cli *cli = preflight->cli;
    VECTOR_FOR_EACH (const struct preflight_finding, finding, &preflight->findings) {
        if (finding->weight == PREFLIGHT_BLOCKER &&
            text_equal(finding->object, PREFLIGHT_CONFIGURATION))
            return cli_fail(cli, CLI_FAILED, "Kueue's Configuration cannot be used: %s",
                            finding->message);
    }
    cli->format = cli->format == CLI_JSON ? CLI_JSON : CLI_YAML;
    cli_print_document(cli, preflight->configuration);
    return CLI_OK;
}

static int conclude(struct preflight *preflight)
{
    struct cli *cli = preflight->cli;
    if (cli_switch(cli, "print-config"))
        return print_configuration(preflight);
    const struct json *report = encode(preflight);
    if (!cli_print_document(cli, report))
        print_report(cli, report);
    return json_count(json_get(report, "blockers")) > 0 ? CLI_FINDINGS : CLI_OK;
}

static int run(struct cli *cli)
{
    struct preflight preflight = {.cli = cli,
                                  .to_kueue = cli_switch(cli, "to-kueue"),
                                  .steps = json_new(&cli->arena, JSON_ARRAY)};
    if (preflight.to_kueue && cli_switch(cli, "print-config"))
        return cli_fail(cli, CLI_USAGE, "--print-config cannot be combined with --to-kueue");
    int code = inspect(&preflight) ? conclude(&preflight) : cli->failure;
    vector_release(&preflight.findings);
    config_free(preflight.config);
    return code;
}

const struct cli_command cli_preflight_command = {
    .name = "preflight",
    .summary = "Check a takeover from Kueue, or the way back",
    .usage = "[--to-kueue]",
    .description =
        "Lists what Sluice does not support in the cluster and in Kueue's Configuration, each\n"
        "running job that it would stop, and the steps still to do. It changes nothing, and must\n"
        "be able to read the whole cluster. Exits with 3 if there is a blocker.",
    .examples = "# Before a takeover, and between its steps\n"
                "kubectl sluice preflight\n"
                "\n"
                "# Before the way back\n"
                "kubectl sluice preflight --to-kueue",
    .flags =
        (const struct cli_flag[]){
            {"to-kueue", 0, NULL, "Check the way back: what Kueue could not carry on", NULL},
            {"print-config", 0, NULL, "Print Kueue's Configuration, fitted to Sluice's manifests",
             NULL},
            {0},
        },
    .shared = CLI_CLUSTER | CLI_OUTPUT | CLI_MANAGER | CLI_CONFIGURATION,
    .run = run,
};
