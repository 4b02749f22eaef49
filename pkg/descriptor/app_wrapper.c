/* An AppWrapper's templates never change. What admission adds goes beside them, in podSetInfos. */
#include "site.h"

/* A pod set's name is a DNS label. */
#define LONGEST_LABEL 63

static const struct info_field {
    const char *name, *path;
} info_mappings[] = {{"labels", "metadata.labels"},
                     {"annotations", "metadata.annotations"},
                     {"nodeSelector", "spec.nodeSelector"}};

static bool add_declared(struct scope component, struct scope pod_sets, struct sites *sites,
                         struct error *error)
{
    size_t index = 0;
    JSON_FOR_EACH (entry, pod_sets.value) {
        struct scope declared = scope_item(pod_sets, entry, index++);
        struct descriptor_path path = {.text = json_text(json_get(entry, "path"))};
        if (!text_has_prefix(path.text == NULL ? "" : path.text, "template"))
            return error_set(error, "%s.path: must start with template", declared.where);
        if (!descriptor_path_read(component.arena, path.text, &path, error))
            return error_prefix(error, "%s.path: ", declared.where);
        const struct json *replicas = json_get(entry, "replicas");
        int64_t count = replicas == NULL ? 1 : json_int(replicas, -1);
        if (count < 0 || count > INT32_MAX)
            return error_set(error, "%s.replicas: must be a number of pods", declared.where);
        struct site site = {.count = (int32_t)count, .template = scope_enter(component, &path)};
        if (!sites_add(sites, site, error))
            return false;
    }
    return true;
}

static struct scope member_of(struct scope scope, const char *key)
{
    return (struct scope){scope.arena, json_get(scope.value, key),
                          arena_format(scope.arena, "%s.%s", scope.where, key)};
}

/* Kueue's name, where that is a valid one. */
static const char *pod_set_name(struct scope job, size_t index)
{
    const char *own = json_text(json_at(job.value, "metadata.name"));
    const char *suffix = arena_format(job.arena, "-%zu", index);
    char *name = arena_format(job.arena, "%.*s%s", (int)(LONGEST_LABEL - strlen(suffix)),
                              text_is_empty(own) ? "pods" : own, suffix);
    for (char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot, '.'))
        *dot = '-';
    return name;
}

bool app_wrapper_sites(const struct descriptor *descriptor, struct scope job, struct sites *sites,
                       struct error *error)
{
    struct scope components = {job.arena, json_at(job.value, "spec.components"), "spec.components"};
    size_t index = 0;
    JSON_FOR_EACH (item, components.value) {
        struct scope component = scope_item(components, item, index++);
        struct scope declared = member_of(component, "podSets");
        size_t first = sites->count;
        if (!(json_count(declared.value) > 0
                  ? add_declared(component, declared, sites, error)
                  : sites_find(descriptor, member_of(component, "template"), sites, error)))
            return false;
        for (size_t i = first; i < sites->count; i++) {
            sites->items[i].name = pod_set_name(job, i);
            sites->items[i].component = item;
            sites->items[i].position = i - first;
        }
    }
    return sites->count > 0 ||
           error_set(error, "spec.components: none has pods, or declares them in podSets");
}

static const struct json *info_of(const struct site *site)
{
    const struct json *infos = json_get(site->component, "podSetInfos");
    const struct json *info = json_is(infos, JSON_ARRAY) ? infos->first : NULL;
    for (size_t i = 0; i < site->position && info != NULL; i++)
        info = info->next;
    return info;
}

void app_wrapper_read(const struct site *site, struct json *template)
{
    const struct json *info = info_of(site);
    for (size_t i = 0; i < ARRAY_LENGTH(info_mappings); i++) {
        const struct json *added = json_get(info, info_mappings[i].name);
        const struct json *own = json_at(template, info_mappings[i].path);
        if (!json_is(added, JSON_OBJECT))
            continue;
        struct json *merged = json_copy(template->arena, added);
        if (json_is(own, JSON_OBJECT))
            json_merge(merged, own);
        directive_put(template, info_mappings[i].path, merged);
    }
    JSON_FOR_EACH (toleration, json_get(info, "tolerations"))
        json_put(json_open_array(json_open_object(template, "spec"), "tolerations"), NULL,
                 toleration);
}

static const char *usual_pull_policy(const char *image)
{
    const char *slash = image == NULL ? NULL : strrchr(image, '/');
    const char *tag = image == NULL ? "" : strpbrk(slash != NULL ? slash : image, ":@");
    bool is_latest = tag == NULL || text_equal(tag, ":latest") || text_has_prefix(tag, ":latest@");
    return is_latest ? "Always" : "IfNotPresent";
}

static struct json *summary_of(const struct json *container)
{
    /* AppWrapper leaves out restartPolicy too, but without it a sidecar would not be charged. */
    static const char *const kept[] = {"name",
                                       "image",
                                       "command",
                                       "args",
                                       "resources",
                                       "securityContext",
                                       "restartPolicy",
                                       "imagePullPolicy",
                                       "terminationMessagePath",
                                       "terminationMessagePolicy"};
    struct json *summary = json_new(container->arena, JSON_OBJECT);
    json_put_text(summary, "imagePullPolicy",
                  usual_pull_policy(json_text(json_get(container, "image"))));
    json_put_text(summary, "terminationMessagePath", "/dev/termination-log");
    json_put_text(summary, "terminationMessagePolicy", "File");
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++) {
        if (json_get(container, kept[i]) != NULL)
            json_put(summary, kept[i], json_get(container, kept[i]));
    }
    return summary;
}

/* If Kueue comes back, it restarts a job whose Workload has other containers than it expects. */
void app_wrapper_summarize(struct json *template)
{
    static const char *const lists[] = {"spec.initContainers", "spec.containers"};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        struct json *summaries = json_new(template->arena, JSON_ARRAY);
        JSON_FOR_EACH (container, json_at(template, lists[i]))
            json_put(summaries, NULL, summary_of(container));
        directive_put(template, lists[i], summaries);
    }
}

static void put_info(const struct site *site, const struct json *info)
{
    /* The site was found in a document that the caller may change. */
    struct json *component = (struct json *)site->component;
    struct json *infos = json_new(component->arena, JSON_ARRAY);
    const struct json *old = json_first(json_get(component, "podSetInfos"));
    bool any = false;
    for (size_t i = 0; i <= site->position || old != NULL; i++) {
        const struct json *kept = i == site->position ? info : old;
        any = any || json_count(kept) > 0;
        json_put(infos, NULL, kept != NULL ? kept : json_new(component->arena, JSON_OBJECT));
        old = old == NULL ? NULL : old->next;
    }
    directive_put(component, "podSetInfos", any ? infos : NULL);
}

void app_wrapper_write(const struct site *site, const struct json *wanted)
{
    struct arena *arena = site->template.arena;
    const struct json *own = site->template.value;
    struct json *info = json_new(arena, JSON_OBJECT);
    for (size_t i = 0; i < ARRAY_LENGTH(info_mappings); i++) {
        const char *path = info_mappings[i].path;
        struct json *changes = directive_changes(arena, own, wanted, path);
        /* An AppWrapper fails for good if an info contradicts its template. */
        JSON_FOR_EACH (member, json_at(own, path)) {
            if (member->key != NULL)
                json_remove(changes, member->key);
        }
        directive_put(info, info_mappings[i].name, changes);
    }
    directive_put(info, "tolerations", tolerations_added(arena, own, wanted));
    directive_put(info, "schedulingGates", json_get(info_of(site), "schedulingGates"));
    put_info(site, info);
}
