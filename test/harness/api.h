/* An API server as its users see it, whether it is real or in memory. */
#ifndef HARNESS_API_H
#define HARNESS_API_H
#include "sluice/api/request.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_BAD_REQUEST = 400,
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_INVALID = 422,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
};

struct api {
    /* body may be NULL. The reply's body lasts at least as long as arena. */
    struct reply (*send)(void *context, struct arena *arena, enum method method, const char *path,
                         const struct json *body);
    int64_t (*now)(void *context);
    void *context;
};

static inline bool api_succeeded(struct reply reply)
{
    return reply.status == HTTP_OK || reply.status == HTTP_CREATED;
}
#endif
