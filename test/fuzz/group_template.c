/* Group templates: a refusal names its place, and a name is within its limits. */
#include "kit/kinds.h"
#include "sluice/api/concurrency.h"

static const char job[] =
    "{\"kind\":\"Job\",\"metadata\":{\"name\":\"a\",\"namespace\":\"b\",\"labels\":{\"branch\":"
    "\"main\",\"empty\":\"\"}},\"spec\":{\"a\":[{\"name\":\"b\",\"value\":1.5},true,null]}}";

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct group_template template;
    struct error error;
    if (!group_template_parse(arena, input, &template, &error)) {
        REQUIRE(text_has_prefix(error.message, "at character ") || length > GROUP_TEMPLATE_MAX);
        return;
    }
    const struct json *document = fuzz_tree(arena, job, strlen(job));
    const struct object object = {
        .name = "a", .namespace = "b", .uid = "c", .kind = KIND_JOB, .type = kind_get(KIND_JOB)};
    struct job_traits traits = {.labels =
                                    labels_decode(arena, json_at(document, "metadata.labels"))};
    if (length % 2 == 0) {
        traits.parent = (struct job_parent){"batch/v1", "CronJob", "d", "e"};
        traits.user = "f";
    }
    const struct lookup lookup = {.settings = fuzz_settings()};
    const struct group_subject subject = {&lookup, &object, &traits,
                                          template.reads_document ? document : NULL};
    struct group_name name;
    if (group_template_render(arena, &template, &subject, &name, &error))
        REQUIRE(name.text[0] != '\0' && strlen(name.text) <= GROUP_NAME_MAX);
}
