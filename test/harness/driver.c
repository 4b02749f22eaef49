/* Carries lists, watch events, requests and replies between the core and the in-memory server. */
#include "driver.h"

#include "dice.h"
#include "tree.h"

/* How long the core may hold back a write that can wait, such as a status. */
#define LONGEST_DEFERRAL (5 * SECOND)

enum {
    MAX_IN_FLIGHT = 6,
    MAX_STEPS_TO_IDLE = 20000,
    MAX_WAKES = 10000,
    /* How much less often than the rest a slow watch is chosen. */
    SLOWNESS = 30,
};

enum watch_state { WATCH_UNLISTED, WATCH_LISTING, WATCH_FOLLOWING };

struct watch {
    const struct kind *kind; /* NULL for one that is turned off */
    enum type_id type;       /* TYPE_COUNT for one that the server lacks */
    enum watch_state state;
    size_t position;    /* in the history */
    struct vector page; /* read, and not yet delivered */
    bool slow, stalled;
};

struct exchange {
    struct arena arena;
    struct request *request; /* NULL once the core has given up on it */
    enum method method;
    const char *path;
    const struct json *body;
    bool answered;
    struct reply reply;
};

struct driver {
    struct apiserver *server;
    struct driver_options options;
    struct faults faults;
    struct dice dice;
    struct manager *manager;
    bool leading;
    bool has_news; /* the core has had input since it last ran */
    bool may_send;
    int64_t wake;
    struct watch watches[KIND_COUNT];
    struct fleet fleet;
    struct vector exchanges;
    size_t writes;
    struct buffer last_write;
    struct error bad_request;
};

struct driver *driver_new(struct apiserver *server, struct driver_options options)
{
    struct driver *driver = ALLOC(struct driver);
    driver->server = server;
    driver->fleet.server = server;
    driver->options = options;
    driver->dice.state = options.seed;
    driver->wake = TIME_NEVER;
    return driver;
}

void driver_free(struct driver *driver)
{
    if (driver == NULL)
        return;
    driver_kill(driver);
    fleet_release(&driver->fleet);
    vector_release(&driver->exchanges);
    buffer_release(&driver->last_write);
    free(driver);
}

void driver_set_faults(struct driver *driver, struct faults faults)
{
    driver->faults = faults;
}

void driver_stall(struct driver *driver, enum kind_id kind, bool stalled)
{
    driver->watches[kind].stalled = stalled;
}

void driver_start(struct driver *driver, const struct settings *settings)
{
    assert(driver->manager == NULL);
    driver->manager = manager_new(settings, driver->options.logger);
    if (driver->options.observer != NULL)
        manager_observe(driver->manager, *driver->options.observer);
    fleet_link(&driver->fleet, driver->manager);
    driver->leading = false;
    driver->has_news = true;
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        const struct kind *followed = kind_followed(settings, kind);
        driver->watches[kind] = (struct watch){.kind = followed};
        if (followed == NULL)
            continue;
        driver->watches[kind].type = type_of_kind(followed->name);
        driver->watches[kind].slow = dice_chance(&driver->dice, 25);
    }
}

static void drop_exchange(struct driver *driver, struct exchange *exchange)
{
    vector_remove(&driver->exchanges, exchange);
    arena_release(&exchange->arena);
    free(exchange);
}

void driver_kill(struct driver *driver)
{
    while (driver->exchanges.count > 0)
        drop_exchange(driver, vector_at(&driver->exchanges, 0));
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        vector_release(&driver->watches[kind].page);
    manager_free(driver->manager);
    driver->manager = NULL;
    driver->wake = TIME_NEVER;
}

struct fleet *driver_fleet(struct driver *driver)
{
    return &driver->fleet;
}

struct manager *driver_manager(const struct driver *driver)
{
    return driver->manager;
}

static bool is_watched(const struct watch *watch, const struct json *object)
{
    return store_selects(object, watch->kind->label_selector, watch->kind->field_selector);
}

/* Skips the changes that the watch would not report, and returns the next that it would. */
static const struct version *next_change(struct driver *driver, enum kind_id kind)
{
    struct watch *watch = &driver->watches[kind];
    const struct version *change;
    while ((change = vector_at(&driver->server->store.history, watch->position)) != NULL) {
        if (change->type == watch->type &&
            (is_watched(watch, change->object) ||
             (change->previous != NULL && is_watched(watch, change->previous->object))))
            break;
        watch->position++;
    }
    return change;
}

static void deliver_change(struct driver *driver, enum kind_id kind)
{
    const struct version *change = next_change(driver, kind);
    driver->watches[kind].position++;
    if (is_watched(&driver->watches[kind], change->object)) {
        manager_watch_event(driver->manager, kind, change->deleted, change->object);
        return;
    }
    /* An object that leaves the selection is reported as deleted, in its last selected state. */
    struct arena arena = {0};
    struct json *last = json_copy(&arena, change->previous->object);
    json_put(tree_open(last, "metadata"), "resourceVersion",
             json_at(change->object, "metadata.resourceVersion"));
    manager_watch_event(driver->manager, kind, true, last);
    arena_release(&arena);
}

static void deliver_list(struct driver *driver, enum kind_id kind)
{
    struct watch *watch = &driver->watches[kind];
    struct arena arena = {0};
    VECTOR_FOR_EACH (const struct json, object, &watch->page) {
        if (!is_watched(watch, object))
            continue;
        struct json *item = json_copy(&arena, object);
        if (!type_get(watch->type)->custom) { /* Lists of built-in kinds name the kind once. */
            json_remove(item, "kind");
            json_remove(item, "apiVersion");
        }
        manager_list_item(driver->manager, kind, item);
    }
    arena_release(&arena);
    vector_release(&watch->page);
    manager_list_end(driver->manager, kind, watch->position);
    if (!driver->leading && manager_is_synced(driver->manager)) {
        driver->leading = true;
        manager_lead(driver->manager);
    }
}

static void step_watch(struct driver *driver, enum kind_id kind)
{
    struct watch *watch = &driver->watches[kind];
    driver->has_news = true;
    if (watch->state == WATCH_UNLISTED) {
        manager_list_begin(driver->manager, kind);
        if (watch->type != TYPE_COUNT)
            watch->page = store_list(&driver->server->store, watch->type);
        watch->position = driver->server->store.history.count;
        watch->state = WATCH_LISTING;
    } else if (watch->state == WATCH_LISTING) {
        deliver_list(driver, kind);
        watch->state = WATCH_FOLLOWING;
    } else if (dice_chance(&driver->dice, driver->faults.expired)) {
        log_debug(driver->options.logger, "the watch of %s expires", watch->kind->plural);
        watch->state = WATCH_UNLISTED;
    } else {
        deliver_change(driver, kind);
    }
}

static void send_request(struct driver *driver, struct request *request)
{
    struct exchange *exchange = ALLOC(struct exchange);
    struct error error = {0};
    exchange->request = request;
    exchange->method = request->method;
    exchange->path = arena_text(&exchange->arena, buffer_text(&request->path));
    if (request->body.length > 0)
        exchange->body =
            json_parse(&exchange->arena, request->body.data, request->body.length, &error);
    vector_push(&driver->exchanges, exchange);
    if (request->method == METHOD_GET)
        return;
    driver->writes++;
    buffer_clear(&driver->last_write);
    buffer_format(&driver->last_write, "%s %s %s", method_name(request->method), exchange->path,
                  buffer_text(&request->body));
}

static void step_core(struct driver *driver)
{
    int64_t now = driver->server->now;
    if (driver->has_news || driver->wake <= now) {
        driver->has_news = false;
        driver->may_send = true;
        manager_run(driver->manager, now);
    }
    while (driver->may_send && driver->exchanges.count < MAX_IN_FLIGHT) {
        struct request *request = manager_next_request(driver->manager, now);
        driver->may_send = request != NULL;
        if (request != NULL)
            send_request(driver, request);
    }
    driver->wake = manager_next_wake(driver->manager);
}

static struct reply carry_out(struct driver *driver, struct exchange *exchange)
{
    struct reply reply = apiserver_handle(driver->server, &exchange->arena, exchange->method,
                                          exchange->path, exchange->body);
    const char *refusal = api_succeeded(reply) ? "" : tree_text(reply.body, "message");
    if (driver->options.logger != NULL)
        log_debug(driver->options.logger, "%s %s: %d %s %s", method_name(exchange->method),
                  exchange->path, reply.status, refusal,
                  tree_show(&exchange->arena, exchange->body));
    if (reply.status == HTTP_BAD_REQUEST)
        error_set(&driver->bad_request, "the core sent a bad request: %s %s: %s",
                  method_name(exchange->method), exchange->path, refusal);
    return reply;
}

static void give_reply(struct driver *driver, struct exchange *exchange, const struct reply *reply)
{
    manager_request_done(driver->manager, exchange->request, reply, driver->server->now);
    exchange->request = NULL;
    driver->has_news = true;
}

static bool strikes(struct driver *driver, const struct exchange *exchange, unsigned percent,
                    const char *fault)
{
    if (!dice_chance(&driver->dice, percent))
        return false;
    log_debug(driver->options.logger, "%s %s: %s", method_name(exchange->method), exchange->path,
              fault);
    return true;
}

static void step_exchange(struct driver *driver, struct exchange *exchange)
{
    static const struct reply silence = {.failure = "connection reset"};
    static const struct reply refusals[] = {
        {.status = HTTP_SERVER_ERROR},
        {.status = HTTP_TOO_MANY_REQUESTS, .retry_after = SECOND},
    };
    const struct faults *faults = &driver->faults;
    if (exchange->request == NULL) {
        carry_out(driver, exchange);
        drop_exchange(driver, exchange);
    } else if (exchange->answered) {
        bool lost = strikes(driver, exchange, faults->lost, "the reply is lost");
        give_reply(driver, exchange, lost ? &silence : &exchange->reply);
        drop_exchange(driver, exchange);
    } else if (strikes(driver, exchange, faults->late, "times out, and will arrive")) {
        give_reply(driver, exchange, &silence);
    } else {
        exchange->answered = true;
        if (strikes(driver, exchange, faults->refused, "refused"))
            exchange->reply = DICE_PICK(&driver->dice, refusals);
        else if (strikes(driver, exchange, faults->dropped, "dropped"))
            exchange->reply = silence;
        else
            exchange->reply = carry_out(driver, exchange);
    }
}

/* The choices are numbered: the watches, the core, then the exchanges. 0: it cannot happen now. */
static unsigned weight_of(struct driver *driver, size_t choice)
{
    if (choice > KIND_COUNT)
        return SLOWNESS;
    if (choice == KIND_COUNT) {
        bool ready = driver->has_news || driver->wake <= driver->server->now ||
                     (driver->may_send && driver->exchanges.count < MAX_IN_FLIGHT);
        return ready ? 2 * SLOWNESS : 0;
    }
    const struct watch *watch = &driver->watches[choice];
    if (watch->kind == NULL)
        return 0;
    if (watch->state == WATCH_FOLLOWING &&
        (watch->stalled || next_change(driver, (enum kind_id)choice) == NULL))
        return 0;
    return watch->slow ? 1 : SLOWNESS;
}

bool driver_step(struct driver *driver)
{
    if (driver->manager == NULL)
        return false;
    unsigned weights[KIND_COUNT + 1 + MAX_IN_FLIGHT] = {0};
    unsigned total = 0;
    for (size_t i = 0; i < KIND_COUNT + 1 + driver->exchanges.count; i++) {
        weights[i] = weight_of(driver, i);
        total += weights[i];
    }
    if (fleet_step(&driver->fleet, driver->manager, false) &&
        (total == 0 || driver->options.seed == 0 || dice_chance(&driver->dice, 20))) {
        driver->has_news = true;
        return fleet_step(&driver->fleet, driver->manager, true);
    }
    if (total == 0)
        return false;
    unsigned ticket = driver->options.seed == 0 ? 0 : dice_roll(&driver->dice, total);
    size_t choice = 0;
    while (ticket >= weights[choice])
        ticket -= weights[choice++];
    if (choice < KIND_COUNT)
        step_watch(driver, (enum kind_id)choice);
    else if (choice == KIND_COUNT)
        step_core(driver);
    else
        step_exchange(driver, vector_at(&driver->exchanges, choice - KIND_COUNT - 1));
    return true;
}

static bool run_all_steps(struct driver *driver, struct error *error)
{
    for (size_t steps = 0; driver_step(driver); steps++)
        if (steps == MAX_STEPS_TO_IDLE)
            return error_set(error, "the core never rests; it last wrote %s",
                             driver_last_write(driver));
    if (driver->fleet.breach.message[0] != '\0')
        return error_set(error, "%s", driver->fleet.breach.message);
    return driver->bad_request.message[0] == '\0' ||
           error_set(error, "%s", driver->bad_request.message);
}

/* The audit looks at everything again, so a request after it was either put off or missed. */
static bool audit(struct driver *driver, struct error *error)
{
    bool put_off = driver->wake <= driver->server->now + LONGEST_DEFERRAL;
    if (!manager_audit(driver->manager, error))
        return error_prefix(error, "audit: ");
    driver->has_news = true;
    step_core(driver);
    const struct exchange *missed = vector_at(&driver->exchanges, 0);
    return missed == NULL || put_off ||
           error_set(error, "an idle core had yet to send %s %s %s", method_name(missed->method),
                     missed->path, buffer_text(&missed->request->body));
}

bool driver_run_until_idle(struct driver *driver, struct error *error)
{
    return driver->manager == NULL ||
           (run_all_steps(driver, error) && audit(driver, error) && run_all_steps(driver, error));
}

int64_t driver_next_wake(const struct driver *driver)
{
    return MIN_OF(driver->wake, fleet_next_wake(&driver->fleet));
}

bool driver_advance(struct driver *driver, int64_t duration, struct error *error)
{
    int64_t end = driver->server->now + duration;
    for (size_t wakes = 0; wakes < MAX_WAKES; wakes++) {
        if (!driver_run_until_idle(driver, error))
            return false;
        if (driver->manager == NULL || driver_next_wake(driver) > end) {
            driver->server->now = end;
            return true;
        }
        driver->server->now = driver_next_wake(driver);
    }
    return error_set(error, "the core keeps waking; it last wrote %s", driver_last_write(driver));
}

size_t driver_writes(const struct driver *driver)
{
    return driver->writes;
}

const char *driver_last_write(const struct driver *driver)
{
    return buffer_text(&driver->last_write);
}
