/* Kubernetes quantities, exact to a billionth, and lists of them by resource name. */
#ifndef SLUICE_API_QUANTITY_H
#define SLUICE_API_QUANTITY_H
#include "sluice/json.h"

/* Billionths of a unit. */
__extension__ typedef __int128 quantity;

#define QUANTITY_ONE ((quantity)1000000000)
/* The largest value that is read; like Kubernetes, larger ones are capped to it. */
#define QUANTITY_MAX (QUANTITY_ONE * INT64_MAX)
/* Where products saturate: above any quota, yet 2^28 of them can be summed without overflow. */
#define QUANTITY_HUGE ((quantity)1 << 98)

struct quantity_text {
    char text[48];
};

/* Rounds a finer value away from zero, as Kubernetes does. */
bool quantity_parse(const char *text, quantity *value, struct error *error);
/* From a string or a number. */
bool quantity_decode(const struct json *json, quantity *value, struct error *error);
/* With binary suffixes where resource is counted in bytes and the value is a multiple of 1024. */
struct quantity_text quantity_format(quantity value, const char *resource);
double quantity_to_double(quantity value);
quantity quantity_times(quantity value, int64_t count);
/* Rounds away from zero. */
quantity quantity_multiply(quantity a, quantity b);

struct resource_amount {
    quantity amount;
    const char *name;
};

/* Sorted by name. */
struct resource_list {
    struct resource_amount *items;
    size_t count;
};

/* The most resources that one list may name. */
#define RESOURCE_LIST_MAX 256

/* From an object of quantities, or NULL. A message starts with the resource's name. */
bool resource_list_decode(struct arena *arena, const struct json *json, struct resource_list *list,
                          struct error *error);
/* NULL if the list lacks name. */
const struct resource_amount *resource_list_find(const struct resource_list *list,
                                                 const char *name);
/* The amount of name, added as 0 if absent. Borrows name. Valid until the list grows. */
quantity *resource_list_slot(struct arena *arena, struct resource_list *list, const char *name);
bool resource_list_equal(const struct resource_list *a, const struct resource_list *b);
#endif
