/* The text of a large cluster's objects. It is written with ' for ", which is easier to read. */
#include "crowd.h"

#include <inttypes.h>
#include <stdio.h>

#include "measure.h"
#include "sluice/api.h"
#include "unit.h"

#define JOB_NAME "train-%zu-q%zu-%c"
#define LACKS(resource, flavor) "insufficient unused quota for " resource " in flavor " flavor
#define REPELLED(flavor) "untolerated taint pool=" flavor ":NoSchedule in flavor " flavor
#define ELSEWHERE(flavor) "flavor " flavor " doesn\\u0027t match node affinity"
#define TOLERATES(flavor)                                                                          \
    "'tolerations':[{'effect':'NoSchedule','key':'pool','operator':'Equal','value':'" flavor "'}]" \
    ","

static const struct pool {
    const char *placement, *more_requests, *why_waiting;
} plain = {"", "", LACKS("cpu", "plain") ", " REPELLED("spot") ", " REPELLED("gpu")},
  spot = {TOLERATES("spot"), "",
          LACKS("cpu", "plain") ", " LACKS("cpu", "spot") ", " REPELLED("gpu")},
  gpu = {"'nodeSelector':{'pool':'gpu'}," TOLERATES("gpu"), ",'nvidia.com/gpu':'1'",
         ELSEWHERE("plain") ", " REPELLED("spot") ", " LACKS("nvidia.com/gpu", "gpu")};

static const struct shape {
    const struct pool *pool;
    int pods, millicpus, mebibytes;
} shapes[] = {{&plain, 1, 1000, 512},  {&plain, 1, 1000, 2048}, {&plain, 1, 2000, 4096},
              {&plain, 2, 1000, 1024}, {&plain, 1, 4000, 8192}, {&plain, 4, 2000, 2048},
              {&spot, 1, 1000, 1024},  {&spot, 1, 2000, 2048},  {&spot, 3, 1000, 4096},
              {&spot, 2, 4000, 4096},  {&gpu, 1, 4000, 16384},  {&gpu, 2, 8000, 32768}},
  tiny_shape = {&plain, 1, 25, 64};

static const struct priority {
    const char *name;
    int value;
} priorities[] = {{"low", 10}, {"normal", 100}, {"high", 1000}}, tiny_priority = {"top", 10000};

static void add_quoted(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
static void add_quoted(struct buffer *out, const char *format, ...)
{
    size_t start = out->length;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(out, format, arguments);
    va_end(arguments);
    for (char *quote = out->data + start; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
}

static void write_flavor_quota(struct buffer *out, const char *flavor, const char *cpus, int gpus)
{
    add_quoted(out,
               "{'name':'%s','resources':[{'name':'cpu','nominalQuota':'%s'},"
               "{'name':'memory','nominalQuota':'512Gi'},"
               "{'name':'nvidia.com/gpu','nominalQuota':'%d'}]}",
               flavor, cpus, gpus);
}

static void write_cluster_queue(struct buffer *out, size_t queue, bool preempting)
{
    add_quoted(out,
               "{'apiVersion':'" KUEUE_API_VERSION "','kind':'ClusterQueue','metadata':{"
               "'name':'queue-%zu','generation':1},'spec':{'cohortName':'cohort-%zu',"
               "'namespaceSelector':{},'queueingStrategy':'BestEffortFIFO','preemption':{"
               "'withinClusterQueue':'%s','reclaimWithinCohort':'%s'},'resourceGroups':[{"
               "'coveredResources':['cpu','memory','nvidia.com/gpu'],'flavors':[",
               queue, queue / CROWD_QUEUES_PER_COHORT, preempting ? "LowerPriority" : "Never",
               preempting ? "Any" : "Never");
    write_flavor_quota(out, "plain", "8025m", 0);
    buffer_add(out, ",");
    write_flavor_quota(out, "spot", "2", 0);
    buffer_add(out, ",");
    write_flavor_quota(out, "gpu", "32", 1);
    buffer_add(out, "]}]}}");
}

static void hand_over(struct buffer *text, enum kind_id kind, crowd_visitor *visit, void *context)
{
    visit(context, kind, buffer_text(text));
    buffer_clear(text);
}

void crowd_each_fixture(size_t queues, bool preempting, crowd_visitor *visit, void *context)
{
    static const char *const flavors[] = {"plain", "spot", "gpu"};
    struct buffer text = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(flavors); i++) {
        add_quoted(&text, "{'metadata':{'name':'%s'},'spec':{'nodeLabels':{'pool':'%s'}",
                   flavors[i], flavors[i]);
        if (i > 0)
            add_quoted(&text, ",'nodeTaints':[{'key':'pool','value':'%s','effect':'NoSchedule'}]",
                       flavors[i]);
        buffer_add(&text, "}}");
        hand_over(&text, KIND_RESOURCE_FLAVOR, visit, context);
    }
    for (size_t i = 0; i <= ARRAY_LENGTH(priorities); i++) {
        const struct priority *priority =
            i < ARRAY_LENGTH(priorities) ? &priorities[i] : &tiny_priority;
        add_quoted(&text, "{'metadata':{'name':'%s'},'value':%d}", priority->name, priority->value);
        hand_over(&text, KIND_WORKLOAD_PRIORITY_CLASS, visit, context);
    }
    for (size_t queue = 0; queue < queues; queue++) {
        add_quoted(&text, "{'metadata':{'name':'team-%zu'}}", queue);
        hand_over(&text, KIND_NAMESPACE, visit, context);
        write_cluster_queue(&text, queue, preempting);
        hand_over(&text, KIND_CLUSTER_QUEUE, visit, context);
        add_quoted(&text,
                   "{'apiVersion':'" KUEUE_API_VERSION "','kind':'LocalQueue','metadata':{"
                   "'name':'batch-%zu','namespace':'team-%zu','generation':1},"
                   "'spec':{'clusterQueue':'queue-%zu'}}",
                   queue, queue, queue);
        hand_over(&text, KIND_LOCAL_QUEUE, visit, context);
    }
    buffer_release(&text);
}

struct traits {
    const struct shape *shape;
    const struct priority *priority;
    char name[64], uid[40], workload_uid[40];
    struct time_text created;
};

static void make_uid(char uid[40], uint64_t *seed, size_t number)
{
    size_t first = unit_random(seed, INT32_MAX), second = unit_random(seed, 0x10000);
    (void)snprintf(uid, 40, "%08zx-%04zx-4c1e-9b7a-%012zx", first, second, number);
}

static struct traits traits_of(struct crowd_job job)
{
    uint64_t seed = text_hash((const char *)&job.number, sizeof(job.number));
    struct traits traits = {
        .created = time_format(CROWD_EPOCH - 86400 * SECOND + (int64_t)job.number / 100 * SECOND)};
    traits.shape = job.tiny ? &tiny_shape : &shapes[unit_random(&seed, ARRAY_LENGTH(shapes))];
    traits.priority =
        job.tiny ? &tiny_priority : &priorities[unit_random(&seed, ARRAY_LENGTH(priorities))];
    (void)snprintf(traits.name, sizeof(traits.name), JOB_NAME, job.number, job.queue,
                   job.tiny ? 't' : 'n');
    make_uid(traits.uid, &seed, job.number);
    make_uid(traits.workload_uid, &seed, job.number);
    return traits;
}

static void write_pod_spec(struct buffer *out, struct crowd_job job, const struct shape *shape)
{
    add_quoted(
        out,
        "'spec':{'containers':[{'name':'main','image':'registry.example/ml/train:v%zu',"
        "'command':['python','train.py'],'args':['--shard=%zu','--epochs=12'],"
        "'env':[{'name':'RUN_ID','value':'run-%zu'},{'name':'LOG_LEVEL','value':'info'}],"
        "'resources':{'limits':{'memory':'%dMi'%s},'requests':{'cpu':'%dm','memory':'%dMi'%s}"
        "},'terminationMessagePath':'/dev/termination-log',"
        "'terminationMessagePolicy':'File','imagePullPolicy':'IfNotPresent'}],%s"
        "'restartPolicy':'Never','terminationGracePeriodSeconds':30,"
        "'dnsPolicy':'ClusterFirst','securityContext':{},'schedulerName':'default-scheduler'}",
        job.queue % 50, job.number, job.number, shape->mebibytes, shape->pool->more_requests,
        shape->millicpus, shape->mebibytes, shape->pool->more_requests, shape->pool->placement);
}

void crowd_write_job(struct buffer *out, struct crowd_job job)
{
    struct traits it = traits_of(job);
    add_quoted(
        out,
        "{'kind':'Job','apiVersion':'batch/v1','metadata':{'name':'%s','namespace':'team-%zu',"
        "'uid':'%s','resourceVersion':'%zu','generation':1,'creationTimestamp':'%s','labels':{"
        "'app':'trainer','" LABEL_PRIORITY_CLASS "':'%s','" LABEL_QUEUE_NAME "':'batch-%zu'}},"
        "'spec':{'parallelism':%d,'completions':%d,'backoffLimit':6,'selector':{'matchLabels':{"
        "'" LABEL_CONTROLLER_UID "':'%s'}},'manualSelector':false,'template':{'metadata':{"
        "'labels':{'app':'trainer','" LABEL_CONTROLLER_UID "':'%s',"
        "'batch.kubernetes.io/job-name':'%s','controller-uid':'%s','job-name':'%s'}},",
        it.name, job.queue, it.uid, 2 * job.number + 1, it.created.text, it.priority->name,
        job.queue, it.shape->pods, it.shape->pods, it.uid, it.uid, it.name, it.uid, it.name);
    write_pod_spec(out, job, it.shape);
    add_quoted(out,
               "},'completionMode':'NonIndexed','suspend':true,"
               "'podReplacementPolicy':'TerminatingOrFailed'},'status':{'conditions':[{"
               "'type':'Suspended','status':'True','lastProbeTime':'%s','lastTransitionTime':'%s',"
               "'reason':'JobSuspended','message':'Job suspended'}],'terminating':0,"
               "'uncountedTerminatedPods':{},'ready':0}}",
               it.created.text, it.created.text);
}

void crowd_write_workload(struct buffer *out, struct crowd_job job)
{
    struct traits it = traits_of(job);
    struct arena arena = {0};
    add_quoted(out,
               "{'apiVersion':'" KUEUE_API_VERSION "','kind':'Workload','metadata':{'annotations':{"
               "'" ANNOTATION_SEQUENCE "':'%zu'},'creationTimestamp':'%s','finalizers':["
               "'" FINALIZER_IN_USE "'],'generation':1,'labels':{'" LABEL_JOB_UID
               "':'%s'},'name':'%s',"
               "'namespace':'team-%zu','ownerReferences':[{'apiVersion':'batch/v1',"
               "'blockOwnerDeletion':true,'controller':true,'kind':'Job','name':'%s','uid':'%s'}],"
               "'resourceVersion':'%zu','uid':'%s'},'spec':{'active':true,'podSets':[{'count':%d,"
               "'name':'main','template':{'metadata':{'labels':{'app':'trainer',"
               "'batch.kubernetes.io/job-name':'%s'}},",
               2 * job.number + 1, it.created.text, it.uid,
               workload_name_for(&arena, kind_get(KIND_JOB), it.name, it.uid), job.queue, it.name,
               it.uid, 2 * job.number + 2, it.workload_uid, it.shape->pods, it.name);
    write_pod_spec(out, job, it.shape);
    add_quoted(out,
               "}}],'priority':%d,'priorityClassRef':{'group':'" KUEUE_GROUP "',"
               "'kind':'WorkloadPriorityClass','name':'%s'},'queueName':'batch-%zu'},'status':{"
               "'conditions':[{'lastTransitionTime':'%s','message':'couldn\\u0027t assign flavors "
               "to pod set main: %s','observedGeneration':1,'reason':'Pending','status':'False',"
               "'type':'QuotaReserved'}],'resourceRequests':[{'name':'main','resources':{"
               "'cpu':'%dm','memory':'%dMi'}}]}}",
               it.priority->value, it.priority->name, job.queue, it.created.text,
               it.shape->pool->why_waiting, it.shape->pods * it.shape->millicpus,
               it.shape->pods * it.shape->mebibytes);
    arena_release(&arena);
}

struct json *crowd_original(struct arena *arena, const char *name)
{
    const char *job_name = strstr(name, "train-");
    if (job_name == NULL)
        return NULL;
    char *rest;
    struct crowd_job job = {.number = strtoull(job_name + strlen("train-"), &rest, 10)};
    job.queue = strtoull(rest + strlen("-q"), &rest, 10);
    job.tiny = text_has_prefix(rest, "-t");
    struct buffer text = {0};
    (job_name == name ? crowd_write_job : crowd_write_workload)(&text, job);
    struct error error = {0};
    struct json *object = json_parse(arena, text.data, text.length, &error);
    measure_require(object != NULL, error.message);
    buffer_release(&text);
    return object;
}

#define MANAGER(name, version, fields, more)                                                       \
    "{'apiVersion':'" version "','fieldsType':'FieldsV1','fieldsV1':{" fields "},'manager':'" name \
    "','operation':'Update'," more "'time':'2027-01-14T08:00:00Z'}"
#define OF_STATUS "'subresource':'status',"
#define CONDITION_FIELDS(type)                                                                     \
    "'f:conditions':{'.':{},'k:{\\'type\\':\\'" type "\\'}':{'.':{},'f:lastTransitionTime':{},"    \
    "'f:message':{},'f:observedGeneration':{},'f:reason':{},'f:status':{},'f:type':{}}}"
#define POD_FIELDS                                                                                 \
    "'f:template':{'f:metadata':{'f:labels':{'.':{},'f:app':{}}},'f:spec':{'f:containers':{"       \
    "'k:{\\'name\\':\\'main\\'}':{'.':{},'f:args':{},'f:command':{},'f:env':{'.':{},"              \
    "'k:{\\'name\\':\\'LOG_LEVEL\\'}':{'.':{},'f:name':{},'f:value':{}},"                          \
    "'k:{\\'name\\':\\'RUN_ID\\'}':{'.':{},'f:name':{},'f:value':{}}},'f:image':{},"               \
    "'f:imagePullPolicy':{},'f:name':{},'f:resources':{'.':{},'f:limits':{'.':{},'f:memory':{}},"  \
    "'f:requests':{'.':{},'f:cpu':{},'f:memory':{}}},'f:terminationMessagePath':{},"               \
    "'f:terminationMessagePolicy':{}}},'f:dnsPolicy':{},'f:restartPolicy':{},"                     \
    "'f:schedulerName':{},'f:securityContext':{},'f:terminationGracePeriodSeconds':{}}}"
#define JOB_FIELDS                                                                                 \
    "'f:metadata':{'f:labels':{'.':{},'f:app':{},'f:" LABEL_PRIORITY_CLASS "':{},"                 \
    "'f:" LABEL_QUEUE_NAME "':{}}},'f:spec':{'f:backoffLimit':{},'f:completionMode':{},"           \
    "'f:completions':{},'f:manualSelector':{},'f:parallelism':{},'f:podReplacementPolicy':{},"     \
    "'f:suspend':{}," POD_FIELDS "}"
#define JOB_STATUS_FIELDS                                                                          \
    "'f:status':{'f:conditions':{},'f:ready':{},'f:terminating':{},"                               \
    "'f:uncountedTerminatedPods':{}}"
#define WORKLOAD_FIELDS                                                                            \
    "'f:metadata':{'f:annotations':{'.':{},'f:" ANNOTATION_SEQUENCE "':{}},'f:finalizers':{"       \
    "'.':{},'v:\\'" FINALIZER_IN_USE "\\'':{}},'f:labels':{'.':{},'f:" LABEL_JOB_UID "':{}},"      \
    "'f:ownerReferences':{'.':{},'k:{\\'uid\\':\\'5d1c8a52-7f3e-4c1e-9b7a-000000000000\\'}':{}}}," \
    "'f:spec':{'.':{},'f:active':{},'f:podSets':{'.':{},'k:{\\'name\\':\\'main\\'}':{'.':{},"      \
    "'f:count':{},'f:name':{},'f:template':{}}},'f:priority':{},'f:priorityClassRef':{'.':{},"     \
    "'f:group':{},'f:kind':{},'f:name':{}},'f:queueName':{}}"
#define WORKLOAD_STATUS_FIELDS                                                                     \
    "'f:status':{'.':{}," CONDITION_FIELDS(                                                        \
        "QuotaReserved") ",'f:resourceRequests':{'.':{},"                                          \
                         "'k:{\\'name\\':\\'main\\'}':{'.':{},'f:name':{},'f:resources':{'.':{},'" \
                         "f:cpu':{},"                                                              \
                         "'f:memory':{}}}}}"

void crowd_write_served(struct buffer *out, enum kind_id kind, const char *text)
{
    const char *body = strstr(text, "\"metadata\":{") + strlen("\"metadata\":{");
    buffer_append(out, text, (size_t)(body - text));
    if (kind == KIND_JOB)
        add_quoted(out, "'managedFields':[%s,%s],",
                   MANAGER("kubectl-create", "batch/v1", JOB_FIELDS, ""),
                   MANAGER("kube-controller-manager", "batch/v1", JOB_STATUS_FIELDS, OF_STATUS));
    else if (kind == KIND_WORKLOAD)
        add_quoted(out, "'managedFields':[%s,%s],",
                   MANAGER("sluice", KUEUE_API_VERSION, WORKLOAD_FIELDS, ""),
                   MANAGER("sluice", KUEUE_API_VERSION, WORKLOAD_STATUS_FIELDS, OF_STATUS));
    else if (kind != KIND_COUNT)
        add_quoted(out, "'managedFields':[%s],",
                   MANAGER("sluice", KUEUE_API_VERSION,
                           "'f:status':{" CONDITION_FIELDS("Active") "}", OF_STATUS));
    buffer_add(out, body);
}
