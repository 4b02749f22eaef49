/* An API server for benchmarks: it accepts every write, and has no pods. */
#ifndef SLUICE_TEST_YES_SERVER_H
#define SLUICE_TEST_YES_SERVER_H
#include "sluice/api/request.h"

/* Names are unique across kinds and namespaces. Set the first three members, and zero the rest. */
struct yes_server {
    int64_t now, version;
    /* Optional. An object that can be made anew from its name is stored as what has changed. */
    struct json *(*original)(struct arena *arena, const char *name);

    struct arena arena; /* holds all that is returned; the caller resets it */
    struct map objects;
    size_t heap_bytes; /* what the stored objects take */
};

/* text is JSON. */
struct json *yes_server_parse(struct yes_server *server, const char *text);
/* NULL if there is none of that name. */
struct json *yes_server_load(struct yes_server *server, const char *name);
/* Gives the object a new version, and a UID and a creation time if it has none. Returns it. */
struct json *yes_server_save(struct yes_server *server, struct json *object);
/* The body of the reply, whose status is always 200. */
struct json *yes_server_answer(struct yes_server *server, const struct request *request);
void yes_server_release(struct yes_server *server);
#endif
