/* Calls the webhooks as the API server does, and applies their patch. */
#include "sluice/webhook/review.h"

#include "sluice/x509.h"
#include "store.h"

static const struct json *call(const struct virtual_cluster *cluster, struct arena *arena,
                               enum webhook_phase phase, const struct json *object,
                               const struct json *old, struct error *error)
{
    struct buffer question = {0}, answer = {0};
    /* A file may say who its author stands for. */
    const char *user =
        json_text(json_get(json_at(object, "metadata.annotations"), ANNOTATION_USER));
    user = user != NULL ? user : "kubectl-sluice";
    buffer_format(&question,
                  "{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\","
                  "\"request\":{\"uid\":\"1\",\"operation\":\"%s\",\"userInfo\":{\"username\":",
                  old == NULL ? "CREATE" : "UPDATE");
    buffer_add_json_string(&question, user, strlen(user));
    buffer_add(&question, "},\"namespace\":");
    json_write(&question, json_at(object, "metadata.namespace"));
    buffer_add(&question, ",\"oldObject\":");
    json_write(&question, old);
    buffer_add(&question, ",\"object\":");
    json_write(&question, object);
    buffer_add(&question, "}}");
    const struct webhook_view view = {.lookup = manager_lookup(cluster->manager),
                                      .manager = cluster->manager,
                                      .arrival = cluster->now + (int64_t)cluster->version};
    const struct json *review =
        webhook_review(&view, phase, question.data, question.length, &answer, error)
            ? json_parse(arena, answer.data, answer.length, error)
            : NULL;
    buffer_release(&question);
    buffer_release(&answer);
    return json_get(review, "response");
}

/* RFC 6901. */
static const char *next_segment(char **pointer)
{
    char *segment = strsep(pointer, "/"), *out = segment;
    for (const char *in = segment; *in != '\0'; in++) {
        if (*in == '~' && in[1] != '\0')
            *out++ = *++in == '1' ? '/' : '~';
        else
            *out++ = *in;
    }
    *out = '\0';
    return segment;
}

/* The webhooks set and remove fields, and replace a list as a whole. */
static void apply_operation(struct json *object, const struct json *operation)
{
    char *pointer = arena_text(operation->arena, json_text(json_get(operation, "path")) + 1);
    const char *segment = next_segment(&pointer);
    for (; pointer != NULL; segment = next_segment(&pointer))
        object = (struct json *)json_get(object, segment);
    if (text_equal(json_text(json_get(operation, "op")), "remove"))
        json_remove(object, segment);
    else if (json_is(object, JSON_OBJECT))
        json_put(object, segment, json_get(operation, "value"));
}

static void apply_patch(struct arena *arena, struct json *object, const char *encoded)
{
    struct error error;
    char *text = x509_base64_decode(encoded);
    JSON_FOR_EACH (operation, text == NULL ? NULL : json_parse(arena, text, strlen(text), &error))
        apply_operation(object, operation);
    free(text);
}

/* Refusals come joined by "; ", which may also stand inside one. Each starts with its field. */
static void tell_refusals(char *joined, review_listener *listener, void *context)
{
    for (char *mark = joined; (mark = strstr(mark, "; ")) != NULL; mark += 2) {
        if (text_has_prefix(mark + 2, "spec.") || text_has_prefix(mark + 2, "metadata.")) {
            *mark = '\0';
            listener(context, true, joined);
            joined = mark + 2;
        }
    }
    listener(context, true, joined);
}

void virtual_cluster_review(struct virtual_cluster *cluster, struct json *object,
                            const struct json *old, review_listener *listener, void *context)
{
    struct arena arena = {0};
    ensure_namespace_of(cluster, object);
    for (enum webhook_phase phase = WEBHOOK_MUTATE; phase <= WEBHOOK_VALIDATE; phase++) {
        struct error error;
        const struct json *response = call(cluster, &arena, phase, object, old, &error);
        if (json_get(response, "patch") != NULL)
            apply_patch(&arena, object, json_text(json_get(response, "patch")));
        if (listener == NULL)
            break;
        JSON_FOR_EACH (warning, json_get(response, "warnings"))
            listener(context, false, warning->text);
        if (!json_bool(json_get(response, "allowed"), false)) {
            const char *refusals = json_text(json_at(response, "status.message"));
            tell_refusals(refusals != NULL ? arena_text(&arena, refusals) : error.message, listener,
                          context);
            break;
        }
    }
    arena_release(&arena);
}
