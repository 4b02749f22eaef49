/* Making a runner pod from its group's template, the placement policies and its admission. */
#include "record.h"

#include <inttypes.h>

#include "sluice/api/decode.h"
#include "sluice/placement.h"

static void put_mount(struct json *container)
{
    struct json *mount = json_open_object(json_open_array(container, "volumeMounts"), NULL);
    json_put_text(mount, "name", EXECUTOR_VOLUME);
    json_put_text(mount, "mountPath", EXECUTOR_FOLDER);
}

static void put_command(struct json *container, const char *program, const char *verb)
{
    json_remove(container, "args");
    json_remove(container, "command");
    const char *const words[] = {program, verb, EXECUTOR_FOLDER};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        json_put_text(json_open_array(container, "command"), NULL, words[i]);
}

static struct json *add_variable(struct json *container, const char *name)
{
    struct json *variable = json_open_object(json_open_array(container, "env"), NULL);
    json_put_text(variable, "name", name);
    return variable;
}

static void make_executor(const struct runners *all, struct json *container)
{
    put_command(container, EXECUTOR_IN_POD, "serve");
    put_mount(container);
    struct json *source =
        json_open_object(add_variable(container, EXECUTOR_POD_UID_VARIABLE), "valueFrom");
    json_put_text(json_open_object(source, "fieldRef"), "fieldPath", "metadata.uid");
    json_put_text(add_variable(container, EXECUTOR_AUTHORITY_VARIABLE), "value", all->authority);
    struct json *port = json_open_object(json_open_array(container, "ports"), NULL);
    json_put_text(port, "name", EXECUTOR_PORT_NAME);
    json_put_int(port, "containerPort", EXECUTOR_PORT);
}

/* With the main container's resources it adds nothing to the request, and keeps the QoS class. */
static void put_resources(struct json *installer, const struct json *main_container)
{
    static const char *const bounds[] = {"requests", "limits"};
    static const char *const names[] = {"cpu", "memory", "ephemeral-storage"};
    struct json *resources = json_open_object(installer, "resources");
    for (size_t b = 0; b < ARRAY_LENGTH(bounds); b++) {
        const struct json *amounts = json_get(json_get(main_container, "resources"), bounds[b]);
        for (size_t n = 0; n < ARRAY_LENGTH(names); n++) {
            if (json_get(amounts, names[n]) != NULL)
                json_put(json_open_object(resources, bounds[b]), names[n],
                         json_get(amounts, names[n]));
        }
    }
}

/* It meets the restricted Pod Security Standard, unless the pod asks for root. */
static void add_installer(const struct runners *all, struct json *spec,
                          const struct json *main_container)
{
    struct json *installer = json_open_object(json_open_array(spec, "initContainers"), NULL);
    json_put_text(installer, "name", EXECUTOR_INIT_CONTAINER);
    json_put_text(installer, "image", all->executor_image);
    put_command(installer, EXECUTOR_IN_IMAGE, "install");
    put_mount(installer);
    put_resources(installer, main_container);
    struct json *security = json_open_object(installer, "securityContext");
    json_put_bool(security, "allowPrivilegeEscalation", false);
    json_put_bool(security, "readOnlyRootFilesystem", true);
    json_put_bool(security, "runAsNonRoot",
                  json_int(json_at(spec, "securityContext.runAsUser"), 1) != 0);
    json_put_text(json_open_array(json_open_object(security, "capabilities"), "drop"), NULL, "ALL");
    json_put_text(json_open_object(security, "seccompProfile"), "type", "RuntimeDefault");
}

static const char *text_of(struct arena *arena, const struct json *json)
{
    struct buffer buffer = {0};
    json_write_sorted(&buffer, json);
    const char *text = arena_text(arena, buffer_text(&buffer));
    buffer_release(&buffer);
    return text;
}

static void put_marks(const struct runner_group_object *object, struct json *metadata)
{
    static const char *const unset[] = {"name", "generateName", "namespace"};
    for (size_t i = 0; i < ARRAY_LENGTH(unset); i++)
        json_remove(metadata, unset[i]);
    struct json *labels = json_open_object(metadata, "labels");
    struct json *annotations = json_open_object(metadata, "annotations");
    JSON_FOR_EACH (note, object->notes) {
        if (json_text(note) != NULL && label_key_is_valid(note->key) &&
            label_value_is_valid(note->text) && json_get(labels, note->key) == NULL)
            json_put(labels, note->key, note);
    }
    json_put_text(labels, LABEL_RUNNER_GROUP, object->meta.name);
    json_remove(annotations, ANNOTATION_WORKLOAD);
    if (json_count(object->notes) > 0)
        json_put_text(annotations, ANNOTATION_RUNNER_LABELS,
                      text_of(metadata->arena, object->notes));
}

static struct json *build(const struct runner_group *group, struct arena *arena,
                          struct error *error)
{
    const struct runner_group_object *object = group->object;
    struct json *template = json_is(object->template, JSON_OBJECT)
                                ? json_copy(arena, object->template)
                                : json_new(arena, JSON_OBJECT);
    struct json *spec = json_open_object(template, "spec");
    struct json *containers = json_open_array(spec, "containers");
    if (json_count(containers) == 0)
        json_put_text(json_open_object(containers, NULL), "name", "main");
    struct json *main_container = (struct json *)runner_main_container(spec);
    if (!json_is(main_container, JSON_OBJECT) ||
        json_get(main_container, "restartPolicyRules") != NULL ||
        (json_get(main_container, "restartPolicy") != NULL &&
         !text_equal(json_text(json_get(main_container, "restartPolicy")), "Never"))) {
        error_set(error, "spec.podTemplate.spec.containers: the main container must never restart");
        return NULL;
    }
    if (object->image != NULL)
        json_put_text(main_container, "image", object->image);
    json_put_text(spec, "restartPolicy", "Never");
    struct json *volume = json_open_object(json_open_array(spec, "volumes"), NULL);
    json_put_text(volume, "name", EXECUTOR_VOLUME);
    json_open_object(volume, "emptyDir");
    make_executor(group->all, main_container);
    add_installer(group->all, spec, main_container);
    put_marks(object, json_open_object(template, "metadata"));
    return template;
}

static void overlay(struct json *target, const struct json *members)
{
    JSON_FOR_EACH (member, members)
        json_put(target, member->key, member);
}

/* Policies select by the labels of the group and of its pods together. */
static bool place(const struct runner_group *group, struct json *template, struct error *error)
{
    struct core *core = group->all->core;
    const struct runner_group_object *object = group->object;
    const struct namespace_object *namespace =
        (const struct namespace_object *)cache_get(core->cache, KIND_NAMESPACE, object->namespace);
    struct json *job = json_new(&core->scratch, JSON_OBJECT);
    struct json *metadata = json_put(job, "metadata", json_get(template, "metadata"));
    overlay(json_open_object(metadata, "labels"), object->labels);
    overlay(json_open_object(metadata, "annotations"), object->annotations);
    if (object->queue_name != NULL)
        json_put_text(json_open_object(metadata, "labels"), LABEL_QUEUE_NAME, object->queue_name);
    struct vector policies = {0};
    MAP_FOR_EACH (struct object, policy, cache_objects(core->cache, KIND_PLACEMENT_POLICY))
        vector_push(&policies, policy);
    bool placed =
        namespace == NULL || placement_apply(&policies, &namespace->labels, job, template, error);
    vector_release(&policies);
    const char *record = decode_annotation(job, ANNOTATION_PLACEMENT);
    if (record != NULL)
        json_put_text(json_open_object(json_open_object(template, "metadata"), "annotations"),
                      ANNOTATION_PLACEMENT, record);
    return placed;
}

static bool describe_workload(struct runner_group *group, const struct json *template,
                              struct error *error)
{
    struct blueprint *blueprint = &group->blueprint;
    const struct runner_group_object *object = group->object;
    struct object holder = {.arena = blueprint->arena};
    blueprint->pod_set = (struct pod_set){.name = DEFAULT_POD_SET, .count = 1};
    decode_pod_template(cache_decoder(group->all->core->cache), &holder, template,
                        "spec.podTemplate", &blueprint->pod_set);
    blueprint->arena = holder.arena;

    struct arena *arena = &blueprint->arena;
    const char *class = json_text(json_get(object->labels, LABEL_PRIORITY_CLASS));
    const char *pod_class = blueprint->pod_set.shape->priority_class;
    blueprint->wanted = (struct workload_spec){
        .queue_name = arena_text(arena, object->queue_name),
        .priority_class = text_is_empty(class) ? pod_class : arena_text(arena, class),
        .priority_source = !text_is_empty(class) ? PRIORITY_FROM_WORKLOAD_CLASS
                           : pod_class != NULL   ? PRIORITY_FROM_POD_CLASS
                                                 : PRIORITY_UNNAMED,
        .pod_sets = &blueprint->pod_set,
        .pod_set_count = 1};
    struct json *labels = json_new(arena, JSON_OBJECT);
    labels_encode(&object->copied_labels, labels);
    json_put_text(labels, LABEL_RUNNER_GROUP, object->meta.name);
    blueprint->workload_labels = labels_decode(arena, labels);
    /* Without a queue, the pods are the API server's to judge. */
    return holder.problems == NULL || object->queue_name == NULL ||
           error_set(error, "%s", holder.problems->message);
}

void blueprint_draw(struct runner_group *group)
{
    struct blueprint *blueprint = &group->blueprint;
    const struct runner_group_object *object = group->object;
    blueprint_release(blueprint);
    if (object != NULL && object->meta.problems != NULL)
        blueprint->fault = arena_text(&blueprint->arena, object->meta.problems->message);
    if (object == NULL || blueprint->fault != NULL || text_is_empty(group->all->executor_image) ||
        text_is_empty(group->all->authority))
        return;
    struct error error;
    struct arena *scratch = &group->all->core->scratch;
    struct json *template = build(group, scratch, &error);
    /* Like any pod, one that runs is not replaced because a placement policy has changed. */
    const char *text = arena_format(scratch, "%s %s", text_of(scratch, template),
                                    object->queue_name == NULL ? "" : object->queue_name);
    blueprint->revision =
        arena_format(&blueprint->arena, "%016" PRIx64, text_hash(text, strlen(text)));
    if (template != NULL && place(group, template, &error) &&
        describe_workload(group, template, &error))
        blueprint->template = json_copy(&blueprint->arena, template);
    else
        blueprint->fault = arena_text(&blueprint->arena, error.message);
}

void blueprint_release(struct blueprint *blueprint)
{
    if (blueprint->pod_set.shape != NULL)
        pod_shape_release(blueprint->pod_set.shape);
    arena_release(&blueprint->arena);
    *blueprint = (struct blueprint){0};
}

/* Adds what its flavors and checks ask for, and says whose quota it runs on. */
static bool admit(const struct runner_group *group, const struct workload_object *workload,
                  struct json *pod, struct error *error)
{
    struct core *core = group->all->core;
    struct directives placed = directives_of(&group->blueprint.pod_set);
    if (directives_add_admission(&core->scratch, cache_lookup(core->cache), &workload->status, 0,
                                 &placed, error) != PLACED)
        return false;
    struct json *spec = json_open_object(pod, "spec");
    if (placed.nodes.selector.count > 0)
        labels_encode(&placed.nodes.selector, json_open_object(spec, "nodeSelector"));
    if (placed.tolerations.count > 0)
        json_put(spec, "tolerations", tolerations_encode(&core->scratch, &placed.tolerations));
    const struct json *affinity = node_affinity_encode(&core->scratch, &placed.nodes);
    if (affinity != NULL)
        json_put(json_open_object(spec, "affinity"), "nodeAffinity", affinity);

    struct json *labels = json_open_object(json_open_object(pod, "metadata"), "labels");
    struct json *annotations = json_open_object(json_open_object(pod, "metadata"), "annotations");
    labels_encode(&placed.labels, labels);
    labels_encode(&placed.annotations, annotations);
    const struct label queues[] = {
        {LABEL_LOCAL_QUEUE, workload->spec.queue_name},
        {LABEL_CLUSTER_QUEUE, workload->status.admission->cluster_queue}};
    for (size_t i = 0; i < ARRAY_LENGTH(queues); i++) {
        if (label_value_is_valid(queues[i].value))
            json_put_text(labels, queues[i].key, queues[i].value);
    }
    json_put_text(annotations, ANNOTATION_WORKLOAD, workload->meta.name);
    return true;
}

struct json *blueprint_pod(const struct seat *seat, struct error *error)
{
    const struct runner_group *group = seat->group;
    struct core *core = group->all->core;
    struct json *pod = json_copy(&core->scratch, group->blueprint.template);
    const struct workload_object *stored = tie_stored(&seat->tie);
    if (stored != NULL && !admit(group, stored, pod, error))
        return NULL;
    struct json *metadata = json_open_object(pod, "metadata");
    struct json *owner = json_open_object(json_open_array(metadata, "ownerReferences"), NULL);
    json_put_text(owner, "apiVersion", SLUICE_API_VERSION);
    json_put_text(owner, "kind", group->object->meta.type->name);
    json_put_text(owner, "name", group->name);
    json_put_text(owner, "uid", group->uid);
    json_put_bool(owner, "controller", true);
    struct json *annotations = json_open_object(metadata, "annotations");
    json_put_text(annotations, ANNOTATION_RUNNER_REVISION, group->blueprint.revision);
    if (seat->failures > 0) {
        json_put_text(annotations, ANNOTATION_RUNNER_FAILURES,
                      arena_format(&core->scratch, "%d", seat->failures));
        json_put_text(annotations, ANNOTATION_RUNNER_LAST_FAILURE, seat->last_failure);
    }
    return pod;
}
