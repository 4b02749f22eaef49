/* Turns every kind on, and finds them by name. */
#include "kinds.h"

static const char configuration[] =
    "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, integrations: {frameworks: ["
    "batch/job, pod, deployment, statefulset, leaderworkerset.x-k8s.io/leaderworkerset,"
    " tekton.dev/pipelinerun, tekton.dev/taskrun, jobset.x-k8s.io/jobset, kubeflow.org/mpijob,"
    " kubeflow.org/pytorchjob, kubeflow.org/tfjob, kubeflow.org/xgboostjob, kubeflow.org/paddlejob,"
    " kubeflow.org/jaxjob, ray.io/rayjob, ray.io/raycluster, ray.io/rayservice,"
    " workload.codeflare.dev/appwrapper, trainer.kubeflow.org/trainjob]}}";

const struct settings *fuzz_settings(void)
{
    static const struct config *config; /* Reading it costs more than most inputs do. */
    struct error error;
    if (config == NULL)
        config = config_parse("fuzz", configuration, strlen(configuration), NULL, NULL, &error);
    if (config == NULL)
        fuzz_fail(__FILE__, __LINE__, "a valid Configuration:", error.message);
    return &config->settings;
}

enum kind_id fuzz_kind_of(const struct settings *settings, const struct json *object,
                          enum kind_id first)
{
    const char *name = json_text(json_get(object, "kind"));
    for (enum kind_id id = first; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_followed(settings, id);
        if (kind != NULL && text_equal(kind->name, name))
            return id;
    }
    return KIND_COUNT;
}
