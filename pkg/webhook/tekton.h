/* The labels by which Tekton's pods and releases are known. */
#ifndef SLUICE_WEBHOOK_TEKTON_H
#define SLUICE_WEBHOOK_TEKTON_H

#define LABEL_TASK_RUN "tekton.dev/taskRun"
/* The pod that keeps all the pods of a PipelineRun with a shared volume on one node. */
#define LABEL_COMPONENT "app.kubernetes.io/component"
#define TEKTON_ASSISTANT "affinity-assistant"
/* On its CRDs: "v1.11.0", or "devel". */
#define LABEL_TEKTON_RELEASE "pipeline.tekton.dev/release"
#endif
