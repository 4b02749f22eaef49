/* Finds a job's pod sets by its descriptor's rules. */
#include <ctype.h>
#include <strings.h>

#include "site.h"

bool sites_add(struct sites *sites, struct site site, struct error *error)
{
    if (site.template.value == NULL)
        return error_set(error, "%s: is missing", site.template.where);
    const struct json *containers = json_at(site.template.value, "spec.containers");
    if (!json_is(containers, JSON_ARRAY) || containers->length == 0)
        return error_set(error, "%s: must be a pod template with spec.containers",
                         site.template.where);
    if (sites->count == SITES_MAX)
        return error_set(error, "%s: a job may have at most %d pod sets", site.template.where,
                         SITES_MAX);
    sites->items[sites->count++] = site;
    return true;
}

static void put_filled(struct json *parent, const char *key, const struct json *value,
                       struct scope job)
{
    const char *reference = json_text(json_get(value, "$path"));
    if (reference != NULL) {
        struct error unused; /* The path was checked with its descriptor. */
        struct descriptor_path path;
        (void)descriptor_path_read(job.arena, reference, &path, &unused);
        const struct json *found = path_find(&path, job.value);
        if (found != NULL)
            json_put(parent, key, found);
    } else if (value->first == NULL) {
        json_put(parent, key, value);
    } else {
        struct json *filled = value->type == JSON_OBJECT ? json_open_object(parent, key)
                                                         : json_open_array(parent, key);
        JSON_FOR_EACH (child, value)
            put_filled(filled, child->key, child, job);
    }
}

struct json *site_default_template(const struct pod_set_rule *rule, struct scope job)
{
    if (rule->default_template == NULL)
        return NULL;
    struct json *template = json_new(job.arena, JSON_OBJECT);
    JSON_FOR_EACH (member, rule->default_template)
        put_filled(template, member->key, member, job);
    return template;
}

static int32_t done_pods(const struct site *site, struct scope job)
{
    const struct done_rule *rule = &site->rule->done;
    JSON_FOR_EACH (entry, path_find(&rule->list, job.value)) {
        const char *name = entry->key != NULL ? entry->key : json_text(json_get(entry, "name"));
        if (name == NULL || strcasecmp(name, site->name) != 0)
            continue;
        int64_t units = json_int(path_find(&rule->count, entry), 0);
        int32_t times;
        struct error unused;
        /* A status that claims more than there is frees nothing. */
        if (units > 0 && units <= site->count &&
            formula_count(rule->times, site->item, &times, &unused) && units * times <= site->count)
            return (int32_t)(units * times);
    }
    return 0;
}

static bool name_site(struct site *site, struct error *error)
{
    const struct pod_set_rule *rule = site->rule;
    const char *name = rule->each.text == NULL ? rule->name : site->item.value->key;
    if (rule->name_from.text != NULL) {
        struct scope source = scope_enter(site->item, &rule->name_from);
        name = json_text(source.value);
        if (name == NULL)
            return error_set(error, "%s: must be the name of a pod set", source.where);
    }
    if (name == NULL)
        return error_set(error, "%s: has no name, as its descriptor gives no nameFrom",
                         site->item.where);
    char *lowered = arena_text(site->item.arena, name);
    for (char *letter = lowered; *letter != '\0'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    site->name = lowered;
    return true;
}

static bool add_item(const struct pod_set_rule *rule, struct scope job, struct scope item,
                     struct sites *sites, struct error *error)
{
    struct site site = {.rule = rule, .item = item, .template = scope_enter(item, &rule->template)};
    if (site.template.value == NULL)
        site.template.value = site_default_template(rule, job);
    if (site.template.value == NULL && rule->optional && rule->each.text == NULL)
        return true;
    if (!name_site(&site, error) || !formula_count(rule->count, item, &site.count, error))
        return false;
    site.done = done_pods(&site, job);
    return sites_add(sites, site, error);
}

/* Keys that the order does not list come last. */
static size_t rank_of(const struct json *order, const char *key)
{
    size_t rank = 0;
    JSON_FOR_EACH (listed, order) {
        if (key != NULL && strcasecmp(listed->text, key) == 0)
            break;
        rank++;
    }
    return rank;
}

static bool add_each(const struct pod_set_rule *rule, struct scope job, struct sites *sites,
                     struct error *error)
{
    struct scope items = scope_enter(job, &rule->each);
    if (items.value == NULL)
        return rule->optional || error_set(error, "%s: is missing", items.where);
    if (items.value->text != NULL)
        return error_set(error, "%s: must be a list or a mapping", items.where);
    for (size_t rank = 0; rank <= json_count(rule->order); rank++) {
        size_t index = 0;
        JSON_FOR_EACH (item, items.value) {
            if (item->type != JSON_NULL && rank_of(rule->order, item->key) == rank &&
                !add_item(rule, job, scope_item(items, item, index), sites, error))
                return false;
            index++;
        }
    }
    return true;
}

bool sites_find(const struct descriptor *descriptor, struct scope job, struct sites *sites,
                struct error *error)
{
    for (size_t i = 0; i < descriptor->pod_set_count; i++) {
        const struct pod_set_rule *rule = &descriptor->pod_sets[i];
        if (rule->when != NULL && !formula_holds(rule->when, job))
            continue;
        if (!(rule->each.text == NULL ? add_item(rule, job, job, sites, error)
                                      : add_each(rule, job, sites, error)))
            return false;
    }
    return true;
}

static void raise_requests(struct json *container, const struct resource_list *least)
{
    for (size_t i = 0; i < least->count; i++) {
        const char *name = least->items[i].name;
        /* A limit stands in for a request that is absent. */
        const struct json *own = json_get(json_at(container, "resources.requests"), name);
        if (own == NULL)
            own = json_get(json_at(container, "resources.limits"), name);
        quantity amount = 0;
        struct error unused;
        if (own != NULL &&
            (!quantity_decode(own, &amount, &unused) || amount >= least->items[i].amount))
            continue;
        struct json *resources = json_open_object(container, "resources");
        json_put_text(json_open_object(resources, "requests"), name,
                      quantity_format(least->items[i].amount, name).text);
    }
}

void site_charge(const struct site *site, struct scope job, struct json *template)
{
    struct json *containers = json_open_array(json_open_object(template, "spec"), "containers");
    for (size_t i = 0; site->rule != NULL && i < site->rule->charge_count; i++) {
        const struct charge_rule *charge = &site->rule->charges[i];
        if (charge->when != NULL && !formula_holds(charge->when, job))
            continue;
        if (json_is(containers->first, JSON_OBJECT))
            raise_requests(containers->first, &charge->at_least);
        if (charge->container != NULL)
            put_filled(containers, NULL, charge->container, job);
    }
}
