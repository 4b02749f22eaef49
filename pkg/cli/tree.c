/* kubectl sluice tree. */
#include <math.h>

#include "answers.h"
#include "commands.h"
#include "follow.h"
#include "job_table.h"
#include "queue_tree.h"
#include "resource.h"
#include "sluice/api/quantity.h"

#define BAR_WIDTH 12
#define OWN "█"
#define BORROWED "▓"
#define LENT "░"
#define IDLE "·"

struct picture {
    bool of_namespace;
    const char *top; /* the name of the node to start from, or NULL */
    struct selector labels;
    bool found;
};

static double amount_of(const struct json *row, const char *key)
{
    quantity amount = 0;
    struct error ignored;
    return quantity_decode(json_get(row, key), &amount, &ignored) ? quantity_to_double(amount) : 0;
}

/* The bar spans the nominal quota, or what is used where that is more. */
static void add_bar(struct cli_table *table, const struct json *row)
{
    double used = amount_of(row, "used"), borrowed = amount_of(row, "borrowed");
    double whole = fmax(amount_of(row, "nominal"), used);
    const struct {
        double amount;
        const char *mark;
        enum cli_style style;
    } parts[] = {{used - borrowed, OWN, CLI_GOOD},
                 {borrowed, BORROWED, CLI_WARN},
                 {amount_of(row, "lent"), LENT, CLI_ACCENT},
                 {whole - used - amount_of(row, "lent"), IDLE, CLI_DIM}};
    size_t to_show = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        to_show += parts[i].amount > whole * 1e-9;
    double sum = 0;
    long drawn = 0;
    cli_cell(table, CLI_PLAIN, "%s", "");
    for (size_t i = 0; i < ARRAY_LENGTH(parts) && json_get(row, "nominal") != NULL; i++) {
        if (parts[i].amount <= whole * 1e-9)
            continue;
        /* However small a part is, it gets one mark. */
        sum += parts[i].amount;
        long last = BAR_WIDTH - (long)--to_show;
        long end = MIN_OF(MAX_OF(lround(sum / whole * BAR_WIDTH), drawn + 1), last);
        struct buffer marks = {0};
        for (; drawn < end; drawn++)
            buffer_add(&marks, parts[i].mark);
        cli_cell_add(table, parts[i].style, "%s", buffer_text(&marks));
        buffer_release(&marks);
    }
}

static void add_usage(struct cli_table *table, const struct json *row)
{
    cli_cell(table, CLI_PLAIN, "%s", cli_text(row, "flavor"));
    cli_cell(table, CLI_PLAIN, "%s", cli_text(row, "resource"));
    add_bar(table, row);
    cli_cell(table, CLI_PLAIN, "%s%s%s", cli_text(row, "used"),
             json_get(row, "nominal") != NULL ? "/" : "", cli_text(row, "nominal"));
    cli_cell(table, CLI_WARN, "%s",
             amount_of(row, "borrowed") > 0 ? cli_text(row, "borrowed") : "");
    cli_cell(table, CLI_ACCENT, "%s", amount_of(row, "lent") > 0 ? cli_text(row, "lent") : "");
}

static int64_t depth_of(const struct json *node)
{
    return json_int(json_get(node, "depth"), -1);
}

/* Whether another node of that depth follows, below the same parent. */
static bool continues(const struct json *node, int64_t depth)
{
    do
        node = node->next;
    while (depth_of(node) > depth);
    return depth_of(node) == depth;
}

static void add_node(struct cli *cli, struct cli_table *table, const struct json *node)
{
    int64_t depth = depth_of(node);
    const char *trunk = "";
    for (int64_t level = 1; level < depth; level++)
        trunk = arena_format(&cli->arena, "%s%s", trunk, continues(node, level) ? "│  " : "   ");
    bool more = depth > 0 && continues(node, depth);
    cli_cell(table, CLI_DIM, "%s%s", trunk, depth == 0 ? "" : more ? "├─ " : "└─ ");
    cli_cell_add(table, text_equal(cli_text(node, "kind"), "Cohort") ? CLI_BOLD : CLI_PLAIN, "%s",
                 cli_text(node, "name"));
    cli_cell(table, cli_state_style(cli_text(node, "state")), "%s", cli_text(node, "state"));
    cli_cell(table, CLI_PLAIN, "%s", cli_text(node, "pending"));
    cli_cell(table, CLI_PLAIN, "%s", cli_text(node, "admitted"));
    const struct json *row = json_first(json_get(node, "usage"));
    add_usage(table, row);
    cli_cell(table, CLI_PLAIN, "%s", cli_text(node, "message"));
    while (row != NULL && (row = row->next) != NULL) {
        cli_cell(table, CLI_DIM, "%s%s%s", trunk,
                 depth == 0 ? ""
                 : more     ? "│  "
                            : "   ",
                 depth_of(node->next) > depth ? "│" : "");
        for (int blank = 0; blank < 3; blank++)
            cli_cell(table, CLI_PLAIN, "%s", "");
        add_usage(table, row);
        cli_cell(table, CLI_PLAIN, "%s", "");
    }
}

static void keep_resource(struct json *node, const char *resource)
{
    const struct json *rows = json_get(node, "usage");
    json_remove(node, "usage");
    struct json *kept = json_open_array(node, "usage");
    JSON_FOR_EACH (row, rows)
        if (text_equal(cli_text(row, "resource"), resource))
            json_put(kept, NULL, row);
}

static struct json *prune(struct cli *cli, const struct json *nodes, const char *top)
{
    struct json *kept = json_new(&cli->arena, JSON_ARRAY);
    int64_t base = top == NULL ? 0 : -1;
    JSON_FOR_EACH (node, nodes) {
        if (top != NULL && (base < 0 || depth_of(node) <= base))
            base = text_equal(cli_text(node, "name"), top) ? depth_of(node) : -1;
        if (base < 0)
            continue;
        struct json *copy = json_put(kept, NULL, node);
        json_put_int(copy, "depth", depth_of(node) - base);
        if (cli_flag(cli, "resource") != NULL)
            keep_resource(copy, cli_flag(cli, "resource"));
    }
    return kept;
}

static bool leads_to(const struct json *node, const struct map *queues)
{
    const struct json *below = node;
    do {
        if (map_get(queues, cli_text(below, "name")) != NULL &&
            depth_of(below->next) <= depth_of(below) &&
            !text_equal(cli_text(below, "kind"), "Cohort"))
            return true;
        below = below->next;
    } while (depth_of(below) > depth_of(node));
    return false;
}

/* The queues that have the labels, and what is above them, with the figures of the whole tree. */
static const struct json *keep_selected(struct cli *cli, const struct json *nodes,
                                        const struct json *queues, const struct selector *selector)
{
    struct map selected = {0};
    JSON_FOR_EACH (queue, queues) {
        struct labels labels = labels_decode(&cli->arena, json_at(queue, "metadata.labels"));
        if (selector_matches(selector, &labels))
            map_put(&selected, cli_text(queue, "metadata.name"), &selected);
    }
    struct json *kept = json_new(&cli->arena, JSON_ARRAY);
    JSON_FOR_EACH (node, nodes)
        if (leads_to(node, &selected))
            json_put(kept, NULL, node);
    map_release(&selected);
    return kept;
}

static void paint(struct cli *cli, struct json *const *collections, void *context)
{
    struct picture *picture = context;
    const struct json *nodes = prune(
        cli,
        picture->of_namespace ? queue_tree_of_namespace(&cli->arena, collections[0])
                              : queue_tree_of_cluster(&cli->arena, collections[0], collections[1]),
        picture->top);
    if (picture->labels.present)
        nodes = keep_selected(cli, nodes, collections[0], &picture->labels);
    picture->found = json_count(nodes) > 0;
    if (cli_print_document(cli, cli_as_list(cli, nodes)))
        return;
    if (!picture->found) {
        cli_note(cli, "No queues found.");
        return;
    }
    struct cli_table *table = cli_table_new(
        cli, picture->of_namespace
                 ? "NAME\tSTATE\tPENDING\tADMITTED\tFLAVOR\tRESOURCE\t+\tUSED\t+\t+\t+MESSAGE"
                 : "NAME\tSTATE\tPENDING\tADMITTED\tFLAVOR\tRESOURCE\tUSAGE\t"
                   "USED\tBORROWED\tLENT\t+MESSAGE");
    JSON_FOR_EACH (node, nodes)
        add_node(cli, table, node);
    cli_table_print(table);
    if (!picture->of_namespace && !cli_switch(cli, "no-headers")) {
        cli_write(cli, CLI_DIM, OWN " own  " BORROWED " borrowed  " LENT " lent  " IDLE " idle");
        cli_newline(cli);
    }
}

static struct cli_listing listing_of(struct cli *cli, const char *kind)
{
    struct cli_resource resource;
    cli_find_resource(cli, kind, &resource);
    return (struct cli_listing){.path = cli_path(cli, &resource, cli_namespace(cli), NULL)};
}

static int run(struct cli *cli)
{
    const char *top = vector_at(&cli->arguments, 0);
    struct picture picture = {.top = top != NULL ? basename(top) : NULL};
    struct error error;
    if (!explain_parse_selector(&cli->arena, cli_flag(cli, "selector"), &picture.labels, &error))
        return cli_fail(cli, CLI_USAGE, "--selector: %s", error.message);
    struct cli_listing listings[] = {listing_of(cli, "clusterqueues"), listing_of(cli, "cohorts")};
    struct json *collections[ARRAY_LENGTH(listings)];
    struct reply reply = cli_collect(cli, listings[0], &collections[0]);
    picture.of_namespace = reply.status == 403 && cli_scope(cli) != NULL;
    if (picture.of_namespace)
        listings[0] = listing_of(cli, "localqueues");
    size_t count = picture.of_namespace ? 1 : 2;
    if (kube_succeeded(&reply) || picture.of_namespace)
        reply = cli_collect(cli, listings[count - 1], &collections[count - 1]);
    if (!kube_succeeded(&reply))
        return cli_fail_reply(cli, &reply, "cannot list the queues");
    if (picture.of_namespace)
        cli_note(cli, "You may not list ClusterQueues, so these are the LocalQueues of %s.",
                 cli_namespace(cli));
    if (cli_switch(cli, "watch")) {
        cli_follow(cli, listings, count, paint, &picture);
        return CLI_OK;
    }
    paint(cli, collections, &picture);
    return top != NULL && !picture.found ? CLI_NOT_FOUND : CLI_OK;
}

static void complete(struct cli *cli)
{
    cli_offer_names(cli, "cohorts", "");
    cli_offer_names(cli, "clusterqueues", "");
}

const struct cli_command cli_tree_command = {
    .name = "tree",
    .summary = "Show cohorts and queues as a tree, with their state and usage",
    .usage = "[NAME]",
    .description = "NAME is a cohort or a queue to start from. USED is set against nominal quota.\n"
                   "Whoever may not list ClusterQueues sees the LocalQueues of their namespace.",
    .examples = "kubectl sluice tree\n"
                "kubectl sluice tree research --resource nvidia.com/gpu --watch",
    .flags =
        (const struct cli_flag[]){
            {"watch", 'w', NULL, "draw it again after each change", NULL},
            {"resource", 0, "NAME", "show only this resource", NULL},
            {0},
        },
    .shared = CLI_CLUSTER | CLI_NAMESPACE | CLI_ALL_NAMESPACES | CLI_SELECTOR | CLI_OUTPUT,
    .max_arguments = 1,
    .complete = complete,
    .run = run,
};
