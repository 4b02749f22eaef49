/* The runners section: the executor's image, and where output is kept. */
#include "reader.h"

#define KIB ((int64_t)1 << 10)
#define GIB ((int64_t)1 << 30)
#define LONGEST_CLUSTER_NAME 255
#define SAFE "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

static bool read_size(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    (void)field;
    quantity size;
    if (!quantity_decode(value, &size, reader->error))
        return reader_fail(reader, value, "%s", reader->error->message);
    if (size < KIB * QUANTITY_ONE || size > 4 * GIB * QUANTITY_ONE)
        return reader_fail(reader, value, "%s is not a size from 1Ki to 4Gi", value->text);
    *(int64_t *)target = (int64_t)(size / QUANTITY_ONE);
    return true;
}

static bool read_directory(struct reader *reader, const struct field *field,
                           const struct json *value, void *target)
{
    return config_read_text(reader, field, value, target) &&
           (value->length == 0 || value->text[0] == '/' ||
            reader_fail(reader, value, "\"%s\" is not an absolute path", value->text));
}

static bool read_endpoint(struct reader *reader, const struct field *field,
                          const struct json *value, void *target)
{
    return config_read_text(reader, field, value, target) &&
           (value->length == 0 || text_has_prefix(value->text, "http://") ||
            text_has_prefix(value->text, "https://") ||
            reader_fail(reader, value, "must start with https:// or http://"));
}

/* These go into URLs and signatures as they are. The field's note is what else it may hold. */
static bool read_safe(struct reader *reader, const struct field *field, const struct json *value,
                      void *target)
{
    if (!config_read_text(reader, field, value, target))
        return false;
    const char *allowed = arena_format(&reader->config->arena, SAFE "%s", field->note);
    return strspn(value->text, allowed) == value->length ||
           reader_fail(reader, value, "\"%s\" may hold only letters, digits and ._-%s", value->text,
                       field->note);
}

static bool read_cluster_name(struct reader *reader, const struct field *field,
                              const struct json *value, void *target)
{
    return config_read_text(reader, field, value, target) &&
           (value->length <= LONGEST_CLUSTER_NAME ||
            reader_fail(reader, value, "is longer than %d bytes", LONGEST_CLUSTER_NAME));
}

#define AT(member) .offset = offsetof(struct config, runners.member)

static const struct field s3[] = {
    {"endpoint", read_endpoint, AT(s3.endpoint)},
    {"bucket", read_safe, AT(s3.bucket), .note = ""},
    {"prefix", read_safe, AT(s3.prefix), .note = "/"},
    {"region", read_safe, AT(s3.region), .note = ""},
    {0},
};

static const struct field output[] = {
    {"directory", read_directory, AT(directory)},
    {"s3", config_read_mapping, .members = s3},
    {"maxLogSize", read_size, AT(max_log_bytes)},
    {"maxArtifactsSize", read_size, AT(max_artifact_bytes)},
    {0},
};

static bool read_output(struct reader *reader, const struct field *field, const struct json *value,
                        void *target)
{
    const struct config_runners *runners = &reader->config->runners;
    if (!config_read_mapping(reader, field, value, target))
        return false;
    bool has_store = !text_is_empty(runners->s3.endpoint);
    if (has_store == text_is_empty(runners->s3.bucket))
        return reader_fail(reader, json_get(value, "s3"), "s3 needs both endpoint and bucket");
    return !has_store || !text_is_empty(runners->directory) ||
           reader_fail(reader, value, "s3 needs directory, where output waits to be uploaded");
}

const struct field config_runner_fields[] = {
    {"clusterName", read_cluster_name, .offset = offsetof(struct config, settings.cluster_name)},
    {"executorImage", config_read_text, AT(executor_image)},
    {"output", read_output, .members = output},
    {0},
};
