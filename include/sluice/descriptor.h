/* Job kinds described by data: where a kind keeps its switch, its pod sets and its states. */
#ifndef SLUICE_DESCRIPTOR_H
#define SLUICE_DESCRIPTOR_H
#include "sluice/api.h"

/* text is NULL where the descriptor gives none. "." is the value that paths start from. */
struct descriptor_path {
    const char *text;
    const struct json_path *steps; /* NULL for "." */
};

/* Borrows text. */
bool descriptor_path_read(struct arena *arena, const char *text, struct descriptor_path *path,
                          struct error *error);

enum formula_type {
    FORMULA_NUMBER,
    FORMULA_PATH,
    FORMULA_EXISTS,
    FORMULA_CONDITION,
    FORMULA_TYPE,
    FORMULA_NOT,
    FORMULA_AT_LEAST,
    FORMULA_ALL,
    FORMULA_ANY,
    FORMULA_SUM,
    FORMULA_PRODUCT,
    FORMULA_MIN,
    FORMULA_MAX,
};

/* Gives a whole number. As a test, it holds when that is not 0. */
struct formula {
    enum formula_type type;
    int64_t number;
    const char *word;            /* a condition's type, or "apiVersion/kind" */
    struct descriptor_path path; /* to read; or of the items that the operands are read from */
    const struct formula *fallback;
    const struct json *among; /* the values that the path is compared with, or NULL */
    struct {
        const struct formula **items;
        size_t count;
    } operands;
};

/* What a kind's controller adds to a pod: it takes quota, and is never written to the job. */
struct charge_rule {
    const struct formula *when;
    const struct json *container;
    struct resource_list at_least; /* of the first container's requests */
};

/* How many of a pod set's pods have finished for good. */
struct done_rule {
    struct descriptor_path list, count;
    const struct formula *times;
};

struct pod_set_rule {
    const struct formula *when;
    struct descriptor_path each, name_from, template;
    bool optional;
    const struct json *order; /* of the keys of each */
    const char *name;
    const struct json *default_template;
    const struct formula *count;
    struct done_rule done;
    struct charge_rule *charges;
    size_t charge_count;
};

struct refusal_rule {
    struct descriptor_path field;
    const struct formula *when;
    const char *because;
};

/* Two kinds do not keep their templates where they may be edited, which takes code. */
enum layout { LAYOUT_IN_PLACE, LAYOUT_APP_WRAPPER, LAYOUT_TRAIN_JOB };

/* Formulas are NULL where the descriptor gives none. */
struct descriptor {
    const char *name, *api_version, *kind, *plural;
    size_t layout; /* an enum layout */
    struct descriptor_path suspend, also_suspend, priority_class, message;
    const struct json
        *defaults; /* of what below spec the job leaves unset; admission writes them */
    bool fixed_affinity;
    struct pod_set_rule *pod_sets;
    size_t pod_set_count;
    struct refusal_rule *refusals;
    size_t refusal_count;
    const struct formula *exempt, *active, *ready, *succeeded, *failed;
};

/*
 * On a template, and so on its pods: the nodeAffinity and topologySpreadConstraints that its kind
 * could not be given directly, as JSON.
 */
#define ANNOTATION_LATE_PLACEMENT "sluice.dev/late-placement"

/* Adds what that annotation holds to the spec of a new pod. It only ever narrows the pod's own. */
bool descriptor_place_pod(struct json *pod, struct error *error);

/* Turns the fractions among the resources of every pod spec below json into text. */
void descriptor_quote_quantities(struct json *json);

/*
 * Adds the kind, and any other that its jobs refer to, to settings, which borrow descriptor.
 * Returns false if they have no room.
 */
bool descriptor_follow(struct arena *arena, const struct descriptor *descriptor,
                       struct settings *settings);
#endif
