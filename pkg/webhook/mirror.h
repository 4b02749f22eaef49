/* A live copy of the objects of one name in a collection, and one guarded write at a time. */
#ifndef SLUICE_WEBHOOK_MIRROR_H
#define SLUICE_WEBHOOK_MIRROR_H
#include "sluice/kube.h"

struct mirror;

struct mirror_options {
    const char *path, *name; /* of the collection, and of the objects; both copied */
    const char *resource;    /* never freed */
    bool presence_only;      /* keeps no contents, and is silent when only they change */
    bool needs_lease;        /* to write */
    /* The objects have changed, or a write is possible again. */
    void (*changed)(void *context);
    void *context;
};

struct mirror *mirror_new(struct kube *kube, const struct mirror_options *options);
/* Accepts NULL. */
void mirror_free(struct mirror *mirror);
/* False for NULL. */
bool mirror_is_listed(const struct mirror *mirror);
/* For a collection that can hold only one such object: that object, or NULL. */
const struct json *mirror_object(const struct mirror *mirror);
/* Pushes the namespaces that have such an object, sorted. They last until the loop turns. */
void mirror_namespaces(const struct mirror *mirror, struct vector *namespaces);

/* Whether the copy shows the outcome of the last write, and any wait after it is over. */
bool mirror_can_write(const struct mirror *mirror);
/* Creates the object if there is none; otherwise body is a merge patch, with a resourceVersion. */
void mirror_write(struct mirror *mirror, const struct json *body);
#endif
