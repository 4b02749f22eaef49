/* The newest known version of each object, from lists, watches and replies to our own requests. */
#ifndef SLUICE_CACHE_H
#define SLUICE_CACHE_H
#include "sluice/api.h"

/* Whole documents are kept up to this size in all; past it they are read again. */
#define CACHE_DOCUMENT_BYTES ((size_t)8 << 20)

/*
 * old is NULL for an addition and new for a deletion; otherwise both have the same UID. The cache
 * has already changed, and old is freed after the call.
 */
typedef void cache_handler(void *context, const struct object *old, const struct object *new);

struct cache;

struct cache *cache_new(const struct settings *settings, cache_handler *handler, void *context);
/* Every pod shape must have been given back. */
void cache_free(struct cache *cache);

void cache_list_begin(struct cache *cache, enum kind_id kind);
void cache_list_item(struct cache *cache, enum kind_id kind, const struct json *json);
/* Returns whether it left objects that the list did not hold, which are cache_sweep's to remove. */
bool cache_list_end(struct cache *cache, enum kind_id kind, uint64_t resource_version);
/* Removes at most one. Returns false if there was nothing to do. Any input may come in between. */
bool cache_sweep(struct cache *cache);
void cache_watch_event(struct cache *cache, enum kind_id kind, bool deleted,
                       const struct json *json);
/* An object from a reply, which may be ahead of the watch or behind it. A read keeps a document. */
void cache_reply(struct cache *cache, enum kind_id kind, const struct json *json, bool was_read);
/* Replaces an object whose meaning rests on others. Returns false if it has no document. */
bool cache_decode_again(struct cache *cache, const struct object *object);
bool cache_is_synced(const struct cache *cache);

const struct object *cache_get(const struct cache *cache, enum kind_id kind, const char *key);
/* namespace is NULL for a kind without one. */
const struct object *cache_find(struct cache *cache, enum kind_id kind, const char *namespace,
                                const char *name);
/* Of struct object, by key. */
const struct map *cache_objects(const struct cache *cache, enum kind_id kind);
/* For pod templates that the core makes itself. Their shapes must be given back like any other. */
struct decoder *cache_decoder(struct cache *cache);
const struct lookup *cache_lookup(const struct cache *cache);
/* Makes room for the documents of others. Call it whenever the object is seen not to need its own.
 */
void cache_drop_document(struct cache *cache, const struct object *object);
#endif
