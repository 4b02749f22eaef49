/* Kueue's visibility API: the pending Workloads of a queue, and its discovery. */
#include "routes.h"

#define GROUP "visibility." KUEUE_GROUP
#define VERSION "v1beta2"
#define API_VERSION GROUP "/" VERSION
#define ROOT "/apis/" API_VERSION
#define USUAL_LIMIT 1000
#define MOST_LIMIT 100000

static struct line_page queue_asked_for(struct visit *visit)
{
    const char *first = exchange_wildcard(visit->exchange, 0, &visit->arena);
    const char *second = exchange_wildcard(visit->exchange, 1, &visit->arena);
    return (struct line_page){.namespace = second != NULL ? first : NULL,
                              .name = second != NULL ? second : first,
                              .limit = USUAL_LIMIT};
}

static bool read_count(struct visit *visit, const char *name, int64_t most, size_t *count)
{
    const char *text = exchange_query(visit->exchange, name);
    int64_t value = (int64_t)*count;
    if (!text_is_empty(text) && !text_to_int64(text, &value)) {
        visit_refuse(visit, 400, "%s is a whole number, not \"%s\"", name, text);
        return false;
    }
    /* As in Kueue, 0 leaves the default. */
    *count = value == 0 ? *count : (size_t)MIN_OF(MAX_OF(value, 0), most);
    return true;
}

static void answer_pending(struct visit *visit)
{
    struct line_page page = queue_asked_for(visit);
    struct explainer explainer;
    if (!read_count(visit, "offset", INT32_MAX, &page.offset) ||
        !read_count(visit, "limit", MOST_LIMIT, &page.limit) ||
        !visit_explainer(visit, answer_pending, &explainer))
        return;
    struct listing listing = listing_begin("\"kind\":\"PendingWorkloadsSummary\","
                                           "\"apiVersion\":\"" API_VERSION "\",\"metadata\":{},");
    if (explain_each_pending(&explainer, &page, listing_add, &listing)) {
        listing_send(&listing, visit);
        return;
    }
    buffer_release(&listing.text);
    visit_refuse(visit, 404, "%s." GROUP " \"%s\" not found",
                 page.namespace != NULL ? "localqueue" : "clusterqueue", page.name);
}

static void await_pending(struct visit *visit)
{
    visit_take_turn(visit, answer_pending);
}

static void serve_pending(struct visit *visit)
{
    struct line_page page = queue_asked_for(visit);
    visit_require(visit,
                  &(struct access){"get", GROUP,
                                   page.namespace != NULL ? "localqueues" : "clusterqueues",
                                   "pendingworkloads", page.namespace, page.name},
                  await_pending);
}

static void put_resource(struct json *resources, const char *name, const char *singular,
                         const char *kind, bool namespaced)
{
    struct json *resource = json_open_object(resources, NULL);
    json_put_text(resource, "name", name);
    json_put_text(resource, "singularName", singular);
    json_put_bool(resource, "namespaced", namespaced);
    json_put_text(resource, "kind", kind);
    struct json *verbs = json_open_array(resource, "verbs");
    if (strchr(name, '/') != NULL)
        json_put_text(verbs, NULL, "get");
}

static void serve_resources(struct visit *visit)
{
    struct json *list = json_new(&visit->arena, JSON_OBJECT);
    json_put_text(list, "kind", "APIResourceList");
    json_put_text(list, "apiVersion", "v1");
    json_put_text(list, "groupVersion", API_VERSION);
    struct json *resources = json_open_array(list, "resources");
    put_resource(resources, "clusterqueues", "clusterqueue", "ClusterQueue", false);
    put_resource(resources, "clusterqueues/pendingworkloads", "", "PendingWorkloadsSummary", false);
    put_resource(resources, "localqueues", "localqueue", "LocalQueue", true);
    put_resource(resources, "localqueues/pendingworkloads", "", "PendingWorkloadsSummary", true);
    visit_reply(visit, list);
}

void pending_route(struct gateway *gateway, struct manager *manager)
{
    gateway_route(gateway, ROOT, serve_resources, manager);
    gateway_route(gateway, ROOT "/clusterqueues/*/pendingworkloads", serve_pending, manager);
    gateway_route(gateway, ROOT "/namespaces/*/localqueues/*/pendingworkloads", serve_pending,
                  manager);
}
