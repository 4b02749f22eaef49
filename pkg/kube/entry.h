/* Reads one cluster or one user of a kubeconfig file. */
#ifndef SLUICE_KUBE_ENTRY_H
#define SLUICE_KUBE_ENTRY_H
#include "sluice/kube/kubeconfig.h"

/* A mapping in a kubeconfig file, with what a message needs to point at it. */
struct entry {
    struct kubeconfig *config; /* receives what is read */
    const struct logger *logger;
    struct error *error;
    const char *file;
    const char *path; /* "users[0].user", or "" at the top */
    const struct json *value;
};

struct entry_field {
    const char *name; /* NULL ends a table */
    enum json_type type;
    const char *refusal; /* why it is not supported, if it is not */
};

/* Checks the types of the members, and warns of those that the table lacks. */
bool entry_check(const struct entry *entry, const struct entry_field *fields);
/* Sets the error, at the line of the member key, or of the entry if it lacks it. Returns false. */
bool entry_fail(const struct entry *entry, const char *key, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* A string member. An empty one is absent, as kubectl writes many. */
const char *entry_text(const struct entry *entry, const char *key);
struct entry entry_member(const struct entry *entry, const char *key);
struct entry entry_element(const struct entry *list, size_t index, const struct json *element);

bool entry_read_cluster(const struct entry *cluster);
bool entry_read_user(const struct entry *user, const struct entry *cluster);
#endif
