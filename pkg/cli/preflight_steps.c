/* Which steps of hack/takeover.sh the cluster has behind it. */
#include "client.h"
#include "preflight.h"

#define ADMISSION "/apis/admissionregistration.k8s.io/v1/"
#define CRDS "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
#define PAUSE_SELECTOR "app.kubernetes.io/name=sluice-takeover"

struct tally {
    struct preflight *preflight;
    struct buffer names; /* of what stands in the way of the next step */
    bool failed;
};

static void add_name(struct tally *tally, const struct json *object)
{
    buffer_format(&tally->names, "%s%s", tally->names.length > 0 ? ", " : "",
                  json_text(json_at(object, "metadata.name")));
}

static void add_listed(struct tally *tally, const char *path, const char *selector)
{
    const struct json *items =
        tally->failed ? NULL : preflight_list(tally->preflight, path, selector);
    tally->failed = items == NULL;
    JSON_FOR_EACH (item, items)
        add_name(tally, item);
}

static void add_step(struct tally *tally, const char *text, bool done)
{
    struct json *step = json_open_object(tally->preflight->steps, NULL);
    json_put_text(step, "step", text);
    json_put_bool(step, "done", done);
    if (!done && tally->names.length > 0)
        json_put_text(step, "detail", tally->names.data);
    buffer_clear(&tally->names);
}

/* A step that is done when nothing has been named. */
static void close_step(struct tally *tally, const char *text)
{
    add_step(tally, text, tally->names.length == 0);
}

static void add_webhooks(struct tally *tally, const char *selector)
{
    add_listed(tally, ADMISSION "mutatingwebhookconfigurations", selector);
    add_listed(tally, ADMISSION "validatingwebhookconfigurations", selector);
}

static bool is_up(const struct json *deployment)
{
    return json_int(json_at(deployment, "spec.replicas"), 0) > 0 ||
           json_int(json_at(deployment, "status.replicas"), 0) > 0;
}

static bool is_ready(const struct json *deployment)
{
    return json_int(json_at(deployment, "status.readyReplicas"), 0) > 0;
}

static bool stores_old_versions(const struct json *crd)
{
    JSON_FOR_EACH (version, json_at(crd, "status.storedVersions")) {
        if (!text_equal(json_text(version), "v1beta2"))
            return true;
    }
    return false;
}

static bool converts_by_webhook(const struct json *crd)
{
    return text_equal(json_text(json_at(crd, "spec.conversion.strategy")), "Webhook");
}

struct crd_tally {
    struct tally *tally;
    bool (*test)(const struct json *crd);
};

static void test_crd(void *context, const struct json *crd)
{
    const struct crd_tally *crds = context;
    if (text_equal(json_text(json_at(crd, "spec.group")), KUEUE_GROUP) && crds->test(crd))
        add_name(crds->tally, crd);
}

/* Streamed, as a cluster's CRDs can take hundreds of megabytes. */
static void add_crds(struct tally *tally, bool (*test)(const struct json *crd))
{
    struct cli *cli = tally->preflight->cli;
    if (tally->failed)
        return;
    struct reply reply = cli_list(
        cli, &(struct cli_listing){
                 .path = CRDS, .item = test_crd, .context = &(struct crd_tally){tally, test}});
    tally->failed = !kube_succeeded(&reply);
    if (tally->failed)
        cli_fail_reply(cli, &reply, "cannot list customresourcedefinitions");
}

static void list_steps_to_sluice(struct tally *tally)
{
    const struct preflight *preflight = tally->preflight;
    add_crds(tally, stores_old_versions);
    close_step(tally, "Store every object as v1beta2, while Kueue still converts");
    add_webhooks(tally, KUEUE_SELECTOR);
    close_step(tally, "Remove Kueue's webhooks, which fail closed");
    add_listed(tally, "/apis/apiregistration.k8s.io/v1/apiservices", KUEUE_SELECTOR);
    close_step(tally, "Remove Kueue's APIServices, which would block the deletion of namespaces");
    if (is_up(preflight->kueue))
        add_name(tally, preflight->kueue);
    close_step(tally, "Stop Kueue's manager");
    add_crds(tally, converts_by_webhook);
    close_step(tally, "Stop serving v1beta1, which the CRDs convert through Kueue");
    add_step(tally,
             arena_format(&preflight->cli->arena, "Start Sluice on Kueue's Lease, %s/%s",
                          preflight->config->election.lease_namespace,
                          preflight->config->election.lease_name),
             is_ready(preflight->sluice));
}

static void list_steps_to_kueue(struct tally *tally)
{
    const struct preflight *preflight = tally->preflight;
    add_listed(tally, "/apis/apiregistration.k8s.io/v1/apiservices", SLUICE_SELECTOR);
    add_webhooks(tally, SLUICE_SELECTOR);
    close_step(tally, "Remove Sluice's webhooks and APIService");
    if (is_up(preflight->sluice))
        add_name(tally, preflight->sluice);
    close_step(tally, "Stop Sluice's manager, and leave the finalizers to Kueue");
    add_crds(tally, converts_by_webhook);
    add_step(tally, "Give the CRDs back their v1beta1 and its conversion", tally->names.length > 0);
    add_step(tally, "Start Kueue's manager", is_ready(preflight->kueue));
    add_webhooks(tally, KUEUE_SELECTOR);
    add_step(tally, "Register Kueue's webhooks", tally->names.length > 0);
}

static void check_lease(struct preflight *preflight)
{
    const char *namespace = json_text(json_at(preflight->sluice, "metadata.namespace"));
    const char *wanted = preflight->config->election.lease_namespace;
    if (preflight->kueue != NULL && namespace != NULL && !text_equal(namespace, wanted))
        preflight_find(preflight, is_up(preflight->kueue) ? PREFLIGHT_BLOCKER : PREFLIGHT_WARNING,
                       "Lease",
                       "Sluice is in %s and Kueue's Lease in %s, so both could lead at once",
                       namespace, wanted);
}

bool preflight_list_steps(struct preflight *preflight)
{
    struct tally tally = {.preflight = preflight};
    if (preflight->to_kueue) {
        list_steps_to_kueue(&tally);
    } else {
        check_lease(preflight);
        list_steps_to_sluice(&tally);
    }
    add_listed(&tally, ADMISSION "validatingadmissionpolicybindings", PAUSE_SELECTOR);
    if (tally.names.length > 0)
        close_step(&tally, "Let queued jobs be created again");
    buffer_release(&tally.names);
    return !tally.failed;
}
