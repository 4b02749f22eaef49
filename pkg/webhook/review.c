/* Reads an AdmissionReview, has its kind's rules applied, and writes the answer. */
#include "dispatch.h"
#include "sluice/x509.h"

#define REVIEW_VERSION "admission.k8s.io/v1"
/* The CRDs' limit, which a request has not always passed. Quotas cost flavors times resources. */
#define QUOTA_LIST_MAX 64

static const char *text_at(const struct json *json, const char *path)
{
    return json_text(json_at(json, path));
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

static void encode_verdict(const struct verdict *verdict, struct json *response)
{
    const struct json *operations = verdict_patch(verdict);
    struct buffer text = {0};
    json_put_bool(response, "allowed", verdict->refusals.count == 0);
    VECTOR_FOR_EACH (char, warning, &verdict->warnings)
        json_put_text(json_open_array(response, "warnings"), NULL, warning);
    if (verdict->refusals.count > 0) {
        VECTOR_FOR_EACH (char, refusal, &verdict->refusals)
            buffer_format(&text, "%s%s", text.length == 0 ? "" : "; ", refusal);
        struct json *status = json_open_object(response, "status");
        json_put_int(status, "code", verdict->premature ? 429 : 403);
        json_put_text(status, "reason", verdict->premature ? "TooManyRequests" : "Forbidden");
        if (verdict->premature) /* Kubernetes' clients then try again by themselves. */
            json_put_int(json_open_object(status, "details"), "retryAfterSeconds", 1);
        json_put_text(status, "message", buffer_text(&text));
    } else if (json_count(operations) > 0) {
        json_write(&text, operations);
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
        dispatch_request(&verdict, phase, json_get(review, "request"));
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
