/* The labels by which Tekton's runs, pods and releases are known. */
#ifndef SLUICE_WEBHOOK_TEKTON_H
#define SLUICE_WEBHOOK_TEKTON_H

/* Tekton adds these to a run only after its creation. */
#define LABEL_PIPELINE "tekton.dev/pipeline"
#define LABEL_TASK "tekton.dev/task"
#define LABEL_TASK_RUN "tekton.dev/taskRun"
/* The pod that keeps all the pods of a PipelineRun with a shared volume on one node. */
#define LABEL_COMPONENT "app.kubernetes.io/component"
#define TEKTON_ASSISTANT "affinity-assistant"
/* On its CRDs: "v1.11.0", or "devel". */
#define LABEL_TEKTON_RELEASE "pipeline.tekton.dev/release"
#endif
