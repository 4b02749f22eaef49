/* Who refers to each ResourceFlavor, or AdmissionCheck, and the finalizer that follows from it. */
#ifndef SLUICE_FLAVOR_H
#define SLUICE_FLAVOR_H
#include "sluice/writer.h"

/* A name that is referred to, with or without its object. */
struct referent {
    char *name;
    const struct object *object; /* or NULL */

    struct referents *all;
    size_t references;
    struct vector watchers; /* of struct task */
    struct task task;
    struct write_slot slot;
};

/* Set core, and zero the rest. One holds a single kind. */
struct referents {
    struct core *core;
    struct map by_name;
};

/* watcher, unless NULL, is woken when the object comes, goes or changes. */
struct referent *referent_hold(struct referents *all, const char *name, struct task *watcher);
void referent_let_go(struct referent *referent, struct task *watcher);
void referents_changed(struct referents *all, const struct object *old, const struct object *new);
void referents_release(struct referents *all);
/* Whether an AdmissionCheck's controller is at work. */
bool check_is_active(const struct check_object *check);
#endif
