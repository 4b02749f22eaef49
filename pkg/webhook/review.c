/* Reads an AdmissionReview, has its kind's rules applied, and writes the answer. */
#include "sluice/x509.h"
#include "verdict.h"

#define REVIEW_VERSION "admission.k8s.io/v1"
/* The CRDs' limit, which a request has not always passed. Quotas cost flavors times resources. */
#define QUOTA_LIST_MAX 64

static const struct rules {
    enum kind_id kind;
    void (*apply[2])(struct verdict *verdict); /* by phase */
} all_rules[] = {
    {KIND_JOB, {verdict_mutate_job, verdict_validate_job}},
    {KIND_CLUSTER_QUEUE, {verdict_mutate_quota, verdict_validate_quota}},
    {KIND_RESOURCE_FLAVOR, {verdict_mutate_quota, verdict_validate_quota}},
    {KIND_COHORT, {NULL, verdict_validate_quota}},
};

static const char *text_at(const struct json *json, const char *path)
{
    return json_text(json_at(json, path));
}

static const struct rules *rules_for(const struct json *object)
{
    for (size_t i = 0; i < ARRAY_LENGTH(all_rules); i++) {
        const struct kind *kind = kind_get(all_rules[i].kind);
        if (text_equal(text_at(object, "kind"), kind->name) &&
            text_equal(text_at(object, "apiVersion"), kind->api_version))
            return &all_rules[i];
    }
    return NULL;
}

/* Parsing costs by the value, and holds up the loop, so they are counted first. */
static bool check_size(const char *text, size_t length, struct error *error)
{
    size_t values = 0;
    bool quoted = false;
    for (size_t i = 0; i < length && values <= WEBHOOK_MAX_VALUES; i++) {
        if (text[i] == '"')
            quoted = !quoted;
        else if (quoted)
            i += text[i] == '\\';
        else
            values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return values <= WEBHOOK_MAX_VALUES ||
           error_set(error, "the body holds more than %d values", WEBHOOK_MAX_VALUES);
}

static bool has_long_list(const struct json *json)
{
    bool found = json_count(json) > QUOTA_LIST_MAX;
    JSON_FOR_EACH (child, json)
        found = found || has_long_list(child);
    return found;
}

static bool check_object(const struct json *review, const char *path, struct error *error)
{
    const struct json *object = json_at(review, path);
    if (!json_is(object, JSON_OBJECT))
        return error_set(error, "%s: must be an object", path);
    return !has_long_list(json_at(object, "spec.resourceGroups")) ||
           error_set(error, "%s.spec.resourceGroups: holds a list of more than %d items", path,
                     QUOTA_LIST_MAX);
}

static bool check_request(const struct json *review, struct error *error)
{
    if (!text_equal(text_at(review, "apiVersion"), REVIEW_VERSION) ||
        !text_equal(text_at(review, "kind"), "AdmissionReview"))
        return error_set(error, "the body is not an AdmissionReview of " REVIEW_VERSION);
    if (text_is_empty(text_at(review, "request.uid")))
        return error_set(error, "request.uid: is required");
    const char *operation = text_at(review, "request.operation");
    if (text_is_empty(operation))
        return error_set(error, "request.operation: is required");
    if (text_equal(operation, "UPDATE"))
        return check_object(review, "request.object", error) &&
               check_object(review, "request.oldObject", error);
    return !text_equal(operation, "CREATE") || check_object(review, "request.object", error);
}

static void decide(struct verdict *verdict, enum webhook_phase phase, const struct json *request)
{
    const char *operation = text_at(request, "operation"), *manager = verdict->view->manager_user;
    const struct rules *rules = rules_for(json_get(request, "object"));
    /* The manager knows more than this replica's cache may. */
    bool checks_update =
        phase == WEBHOOK_VALIDATE && text_equal(operation, "UPDATE") &&
        (manager == NULL || !text_equal(text_at(request, "userInfo.username"), manager));
    if (rules == NULL || rules->apply[phase] == NULL ||
        !text_is_empty(text_at(request, "subResource")) ||
        !(checks_update || text_equal(operation, "CREATE")))
        return;
    struct decoder decoder = {.settings = verdict->view->settings};
    verdict->new.json = json_get(request, "object");
    verdict->new.object = object_decode(&decoder, rules->kind, verdict->new.json);
    if (checks_update) {
        verdict->old.json = json_get(request, "oldObject");
        verdict->old.object = object_decode(&decoder, rules->kind, verdict->old.json);
    }
    rules->apply[phase](verdict);
    object_free(verdict->old.object);
    object_free(verdict->new.object);
    pod_shapes_release(&decoder.shapes);
}

static void encode_verdict(const struct verdict *verdict, struct json *response)
{
    struct buffer text = {0};
    json_put_bool(response, "allowed", verdict->refusals.count == 0);
    VECTOR_FOR_EACH (char, warning, &verdict->warnings)
        json_put_text(json_open_array(response, "warnings"), NULL, warning);
    if (verdict->refusals.count > 0) {
        VECTOR_FOR_EACH (char, refusal, &verdict->refusals)
            buffer_format(&text, "%s%s", text.length == 0 ? "" : "; ", refusal);
        struct json *status = json_open_object(response, "status");
        json_put_int(status, "code", 403);
        json_put_text(status, "reason", "Forbidden");
        json_put_text(status, "message", buffer_text(&text));
    } else if (json_count(verdict->patch) > 0) {
        json_write(&text, verdict->patch);
        char *patch = x509_base64_encode(buffer_text(&text));
        json_put_text(response, "patchType", "JSONPatch");
        json_put_text(response, "patch", patch);
        free(patch);
    }
    buffer_release(&text);
}

bool webhook_review(const struct webhook_view *view, enum webhook_phase phase, const char *text,
                    size_t length, struct buffer *out, struct error *error)
{
    struct arena arena = {0};
    const struct json *review =
        check_size(text, length, error) ? json_parse(&arena, text, length, error) : NULL;
    bool ok = review != NULL && check_request(review, error);
    if (ok) {
        struct verdict verdict = {.view = view, .arena = &arena};
        verdict.patch = json_new(&arena, JSON_ARRAY);
        decide(&verdict, phase, json_get(review, "request"));
        struct json *answer = json_new(&arena, JSON_OBJECT);
        json_put_text(answer, "apiVersion", REVIEW_VERSION);
        json_put_text(answer, "kind", "AdmissionReview");
        struct json *response = json_open_object(answer, "response");
        json_put_text(response, "uid", text_at(review, "request.uid"));
        encode_verdict(&verdict, response);
        json_write(out, answer);
        vector_release(&verdict.refusals);
        vector_release(&verdict.warnings);
    }
    arena_release(&arena);
    return ok;
}
