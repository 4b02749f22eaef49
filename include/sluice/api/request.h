/* One exchange with the API server, as the core sees it. */
#ifndef SLUICE_API_REQUEST_H
#define SLUICE_API_REQUEST_H
#include "sluice/json.h"

enum method { METHOD_GET, METHOD_POST, METHOD_PATCH, METHOD_DELETE };

struct request {
    enum method method;   /* a PATCH is a JSON merge patch; other bodies are plain JSON */
    const char *resource; /* such as "workloads/status", for logs and metrics; never freed */
    struct buffer path;   /* escaped, with its query */
    struct buffer body;
};

struct reply {
    int status;              /* the HTTP status, or 0 if no whole reply arrived */
    const struct json *body; /* NULL if it was empty or not JSON */
    int64_t retry_after;     /* from the Retry-After header, or 0 */
    const char *warnings;    /* the Warning headers, one on each line, or NULL */
    const char *failure;     /* why status is 0 */
};

/* "GET", "POST", … */
const char *method_name(enum method method);
#endif
