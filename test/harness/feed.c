/* Gives a core the objects of one kind, as a reflector would. */
#include "feed.h"

#include "tree.h"

static bool is_watched(const struct feed *feed, const struct json *object)
{
    return store_selects(object, feed->kind->label_selector, feed->kind->field_selector);
}

/* Skips the changes that the watch would not report, and returns the next that it would. */
static const struct version *next_change(struct feed *feed)
{
    while (feed->next == NULL && feed->position < feed->store->history.count) {
        const struct version *change = feed->store->history.items[feed->position];
        if (change->type == feed->type &&
            (is_watched(feed, change->object) ||
             (change->previous != NULL && is_watched(feed, change->previous->object))))
            feed->next = change;
        else
            feed->position++;
    }
    return feed->next;
}

bool feed_has_news(struct feed *feed)
{
    return feed->state != FEED_FOLLOWING || (!feed->stalled && next_change(feed) != NULL);
}

bool feed_has_reached(struct feed *feed, size_t revision)
{
    return feed->state == FEED_FOLLOWING &&
           (next_change(feed) == NULL || feed->position >= revision);
}

static void deliver_change(struct feed *feed)
{
    const struct version *change = next_change(feed);
    feed->position++;
    feed->next = NULL;
    if (is_watched(feed, change->object)) {
        manager_watch_event(feed->manager, feed->id, change->deleted, change->object);
        return;
    }
    /* An object that leaves the selection is reported as deleted, in its last selected state. */
    struct arena arena = {0};
    struct json *last = json_copy(&arena, change->previous->object);
    json_put(tree_open(last, "metadata"), "resourceVersion",
             json_at(change->object, "metadata.resourceVersion"));
    manager_watch_event(feed->manager, feed->id, true, last);
    arena_release(&arena);
}

static void deliver_list(struct feed *feed)
{
    struct arena arena = {0};
    VECTOR_FOR_EACH (const struct json, object, &feed->page) {
        if (!is_watched(feed, object))
            continue;
        struct json *item = tree_share(&arena, object);
        if (!type_get(feed->type)->custom) { /* Lists of built-in kinds name the kind once. */
            json_remove(item, "kind");
            json_remove(item, "apiVersion");
        }
        manager_list_item(feed->manager, feed->id, item);
    }
    arena_release(&arena);
    vector_release(&feed->page);
    manager_list_end(feed->manager, feed->id, feed->position);
}

void feed_step(struct feed *feed)
{
    if (feed->state == FEED_UNLISTED) {
        manager_list_begin(feed->manager, feed->id);
        if (feed->type != TYPE_COUNT)
            feed->page = store_list(feed->store, feed->type);
        feed->position = feed->store->history.count;
        feed->next = NULL;
        feed->state = FEED_LISTING;
    } else if (feed->state == FEED_LISTING) {
        deliver_list(feed);
        feed->state = FEED_FOLLOWING;
    } else {
        deliver_change(feed);
    }
}

void feed_release(struct feed *feed)
{
    vector_release(&feed->page);
}
