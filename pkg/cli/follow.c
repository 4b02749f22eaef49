/* Keeps collections up to date by reflectors, and repaints when they have changed. */
#include "follow.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "answers.h"
#include "output.h"
#include "sluice/kube/timer.h"

/* Changes come in bursts, and the eye needs no more. */
#define REPAINT_DELAY (250 * MILLISECOND)

struct kept {
    struct arena arena;
    const struct json *object;
};

struct collection {
    struct cli *cli;
    struct reflector *reflector;
    struct map objects; /* of struct kept, by UID */
    bool listed;
    ev_timer *repaint;
};

static void drop(struct kept *kept)
{
    if (kept != NULL)
        arena_release(&kept->arena);
    free(kept);
}

static void on_list_begin(void *context)
{
    struct collection *collection = context;
    MAP_FOR_EACH (struct kept, kept, &collection->objects)
        drop(kept);
    map_release(&collection->objects);
    collection->listed = false;
}

static void note_change(struct collection *collection)
{
    if (!ev_is_active(collection->repaint))
        timer_arm(kube_loop(cli_kube(collection->cli)), collection->repaint, REPAINT_DELAY);
}

static void on_event(void *context, bool deleted, const struct json *object)
{
    struct collection *collection = context;
    drop(map_remove(&collection->objects, cli_text(object, "metadata.uid")));
    if (!deleted) {
        struct kept *kept = ALLOC(struct kept);
        kept->object = json_copy(&kept->arena, object);
        map_put(&collection->objects, cli_text(kept->object, "metadata.uid"), kept);
    }
    note_change(collection);
}

static void on_list_item(void *context, const struct json *object)
{
    on_event(context, false, object);
}

static void on_list_end(void *context, uint64_t resource_version)
{
    (void)resource_version;
    ((struct collection *)context)->listed = true;
    note_change(context);
}

static void on_repaint(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    *(bool *)timer->data = true;
}

static void on_interrupt(struct ev_loop *loop, ev_signal *signal, int events)
{
    (void)events;
    ev_signal_stop(loop, signal);
}

/* Returns whether there was a whole picture. */
static bool repaint(struct cli *cli, const struct collection *collections, size_t count, bool first,
                    cli_painter *paint, void *context)
{
    for (size_t i = 0; i < count; i++)
        if (!collections[i].listed)
            return false;
    struct arena lasting = cli->arena;
    cli->arena = (struct arena){0};
    struct json **arrays = ARENA_NEW(&cli->arena, struct json *, count);
    for (size_t i = 0; i < count; i++) {
        arrays[i] = json_new(&cli->arena, JSON_ARRAY);
        MAP_FOR_EACH (const struct kept, kept, &collections[i].objects)
            json_put(arrays[i], NULL, kept->object);
    }
    if (cli->format <= CLI_WIDE && isatty(STDOUT_FILENO) && !text_equal(getenv("TERM"), "dumb"))
        fputs("\033[H\033[2J", stdout);
    else if (!first)
        puts(cli->format == CLI_YAML ? "---" : "");
    paint(cli, arrays, context);
    fflush(stdout);
    arena_release(&cli->arena);
    cli->arena = lasting;
    return true;
}

void cli_follow(struct cli *cli, const struct cli_listing *listings, size_t count,
                cli_painter *paint, void *context)
{
    struct ev_loop *loop = kube_loop(cli_kube(cli));
    struct collection *collections = ARENA_NEW(&cli->arena, struct collection, count);
    bool due = false, painted = false;
    ev_timer timer;
    ev_signal interrupt;
    timer_prepare(&timer, on_repaint, &due);
    ev_signal_init(&interrupt, on_interrupt, SIGINT);
    ev_signal_start(loop, &interrupt);
    cli_report_outages(cli);
    for (size_t i = 0; i < count; i++) {
        collections[i] = (struct collection){.cli = cli, .repaint = &timer};
        collections[i].reflector = reflector_new(
            cli_kube(cli), &(struct reflector_options){.path = listings[i].path,
                                                       .resource = basename(listings[i].path),
                                                       .label_selector = listings[i].label_selector,
                                                       .list_begin = on_list_begin,
                                                       .list_item = on_list_item,
                                                       .list_end = on_list_end,
                                                       .event = on_event,
                                                       .context = &collections[i]});
    }
    while (ev_is_active(&interrupt) && !ferror(stdout)) {
        cli_turn(cli);
        if (due)
            painted |= repaint(cli, collections, count, !painted, paint, context);
        due = false;
    }
    ev_signal_stop(loop, &interrupt);
    ev_timer_stop(loop, &timer);
    for (size_t i = 0; i < count; i++) {
        reflector_free(collections[i].reflector);
        on_list_begin(&collections[i]);
    }
}
