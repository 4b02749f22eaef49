/* Carries lists, watch events, requests and replies between the core and the in-memory server. */
#include "driver.h"

#include "dice.h"
#include "feed.h"
#include "tree.h"

/* How long the core may hold back a write that can wait, such as a status. */
#define LONGEST_DEFERRAL (5 * SECOND)
/* The API server gives a request up after this. */
#define LONGEST_REQUEST (60 * SECOND)

enum {
    MAX_IN_FLIGHT = 6,
    MAX_STEPS_TO_IDLE = 20000,
    MAX_WAKES = 10000,
    /* How much less often than the rest a slow watch is chosen. */
    SLOWNESS = 30,
    /* The weight, on that scale, of a request that its core has given up on. */
    LATENESS = 6,
    MAX_LINGERING = 24,
    SHORT_SLICES = 6,
    /* In percent, where watches expire at all. */
    MISSED_DELETIONS = 50,
};

struct replica {
    struct manager *manager; /* NULL while it does not run */
    struct feed feeds[KIND_COUNT];
    size_t feed_count;
    bool has_news; /* the core has had input since it last ran */
    bool may_send;
    /* Runs of one task each, so that input arrives before the sweep after a relist is over. */
    unsigned short_slices;
    int64_t wake; /* by its own clock */
};

/* How far the first replica is on its way to leading. */
enum office { OFFICE_STARTING, OFFICE_AWAITING_LEASE, OFFICE_CATCHING_UP, OFFICE_LEADING };

struct exchange {
    struct arena arena;
    struct request *request; /* NULL once the core has given up on it */
    enum method method;
    const char *path;
    const struct json *body;
    int64_t sent_at;
    bool answered;
    bool lingers; /* it has timed out, and arrives only once the core is left to rest */
    struct reply reply;
};

struct driver {
    struct apiserver *server;
    struct driver_options options;
    struct faults faults;
    struct dice dice;
    struct replica leader, standby;
    enum office office;
    size_t elected_at; /* the revision when it won the Lease */
    int64_t skew;      /* of the cores' clock from the server's */
    bool runs_until_idle;
    struct fleet fleet;
    struct vector exchanges;
    size_t writes;
    struct buffer last_write;
    struct error breach;
};

struct driver *driver_new(struct apiserver *server, struct driver_options options)
{
    struct driver *driver = ALLOC(struct driver);
    driver->server = server;
    driver->fleet.server = server;
    driver->options = options;
    driver->dice.state = options.seed;
    driver->leader.wake = driver->standby.wake = TIME_NEVER;
    return driver;
}

static void stop_replica(struct replica *replica)
{
    while (replica->feed_count > 0)
        feed_release(&replica->feeds[--replica->feed_count]);
    manager_free(replica->manager);
    replica->manager = NULL;
    replica->wake = TIME_NEVER;
}

void driver_free(struct driver *driver)
{
    if (driver == NULL)
        return;
    driver_kill(driver);
    stop_replica(&driver->standby);
    fleet_release(&driver->fleet);
    vector_release(&driver->exchanges);
    buffer_release(&driver->last_write);
    free(driver);
}

void driver_set_faults(struct driver *driver, struct faults faults)
{
    driver->faults = faults;
}

void driver_reseed(struct driver *driver, uint64_t seed)
{
    driver->dice.state = seed;
}

void driver_shift_clock(struct driver *driver, int64_t duration)
{
    driver->skew += duration;
}

static int64_t core_time(const struct driver *driver)
{
    return driver->server->now + driver->skew;
}

void driver_stall(struct driver *driver, enum kind_id kind, bool stalled)
{
    struct replica *replicas[] = {&driver->leader, &driver->standby};
    for (size_t r = 0; r < ARRAY_LENGTH(replicas); r++)
        for (size_t i = 0; i < replicas[r]->feed_count; i++)
            if (kind == KIND_COUNT || replicas[r]->feeds[i].id == kind)
                replicas[r]->feeds[i].stalled = stalled;
}

static void start_replica(struct driver *driver, struct replica *replica,
                          const struct settings *settings)
{
    assert(replica->manager == NULL);
    replica->manager = manager_new(settings, driver->options.logger);
    replica->has_news = true;
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_followed(settings, id);
        if (kind != NULL)
            replica->feeds[replica->feed_count++] =
                (struct feed){&driver->server->store,
                              replica->manager,
                              id,
                              kind,
                              type_of_kind(kind->name),
                              .slow = dice_chance(&driver->dice, 25)};
    }
}

static void seek_office(struct driver *driver, enum office office)
{
    if (driver->options.observer != NULL)
        manager_observe(driver->leader.manager, *driver->options.observer);
    fleet_link(&driver->fleet, driver->leader.manager);
    driver->office = office;
}

void driver_start(struct driver *driver, const struct settings *settings)
{
    start_replica(driver, &driver->leader, settings);
    seek_office(driver, OFFICE_STARTING);
}

void driver_start_standby(struct driver *driver, const struct settings *settings)
{
    if (driver->standby.manager == NULL)
        start_replica(driver, &driver->standby, settings);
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
    stop_replica(&driver->leader);
}

void driver_fail_over(struct driver *driver)
{
    assert(driver->standby.manager != NULL);
    for (size_t i = driver->exchanges.count; i-- > 0;) {
        struct exchange *exchange = driver->exchanges.items[i];
        exchange->request = NULL;
        exchange->lingers = false;
        if (exchange->answered || dice_chance(&driver->dice, 25))
            drop_exchange(driver, exchange);
    }
    stop_replica(&driver->leader);
    driver->leader = driver->standby;
    driver->standby = (struct replica){.wake = TIME_NEVER};
    seek_office(driver, OFFICE_AWAITING_LEASE);
}

/* A write times out at the server before the Lease can pass on, so none is stored after that. */
static void approach_office(struct driver *driver)
{
    struct replica *leader = &driver->leader;
    if (driver->office == OFFICE_AWAITING_LEASE && driver->exchanges.count == 0) {
        driver->office = OFFICE_CATCHING_UP;
        driver->elected_at = driver->server->store.history.count;
    }
    if (driver->office == OFFICE_AWAITING_LEASE || driver->office == OFFICE_LEADING ||
        !manager_is_synced(leader->manager))
        return;
    for (size_t i = 0; driver->office == OFFICE_CATCHING_UP && i < leader->feed_count; i++)
        if (!feed_has_reached(&leader->feeds[i], driver->elected_at))
            return;
    log_debug(driver->options.logger, "a core begins to lead");
    driver->office = OFFICE_LEADING;
    leader->has_news = true;
    manager_lead(leader->manager);
}

struct fleet *driver_fleet(struct driver *driver)
{
    return &driver->fleet;
}

struct manager *driver_manager(const struct driver *driver)
{
    return driver->leader.manager;
}

static void step_feed(struct driver *driver, struct replica *replica, struct feed *feed)
{
    replica->has_news = true;
    /* Only a deletion that is missed leaves the relist something to sweep. */
    bool deletes = feed->next != NULL && feed->next->deleted;
    unsigned expiry =
        driver->faults.expired > 0 && deletes ? MISSED_DELETIONS : driver->faults.expired;
    if (feed->state == FEED_FOLLOWING && dice_chance(&driver->dice, expiry)) {
        log_debug(driver->options.logger, "the watch of %s expires", feed->kind->plural);
        feed->state = FEED_UNLISTED;
        return;
    }
    if (feed->state == FEED_LISTING && manager_is_synced(replica->manager))
        replica->short_slices = SHORT_SLICES;
    if (driver->options.logger != NULL && replica == &driver->leader && feed->next != NULL &&
        feed->state == FEED_FOLLOWING)
        log_debug(driver->options.logger, "the core hears of %s %s at %zu", feed->kind->name,
                  feed->next->key, feed->position + 1);
    feed_step(feed);
}

static void send_request(struct driver *driver, struct request *request)
{
    struct exchange *exchange = ALLOC(struct exchange);
    struct error error = {0};
    exchange->request = request;
    exchange->sent_at = driver->server->now;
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

static size_t count_lingering(const struct driver *driver)
{
    size_t count = 0;
    VECTOR_FOR_EACH (const struct exchange, exchange, &driver->exchanges)
        count += exchange->lingers;
    return count;
}

static bool has_room_to_send(const struct driver *driver)
{
    return driver->exchanges.count < MAX_IN_FLIGHT ||
           driver->exchanges.count - count_lingering(driver) < MAX_IN_FLIGHT;
}

static void step_core(struct driver *driver, struct replica *replica)
{
    int64_t now = core_time(driver);
    bool leads = replica == &driver->leader && driver->office == OFFICE_LEADING;
    if (replica->short_slices > 0) {
        replica->short_slices--;
        if (manager_run_tasks(replica->manager, now, 1) <= now) {
            replica->has_news = true;
            return;
        }
        replica->short_slices = 0;
    }
    if (replica->has_news || replica->wake <= now) {
        replica->has_news = false;
        replica->may_send = true;
        manager_run(replica->manager, now);
    }
    while (replica->may_send && has_room_to_send(driver)) {
        struct request *request = manager_next_request(replica->manager, now);
        replica->may_send = request != NULL;
        if (request != NULL && leads)
            send_request(driver, request);
        else if (request != NULL)
            error_set(&driver->breach, "a core that does not lead made a request");
    }
    replica->wake = manager_next_wake(replica->manager);
    struct error error;
    if (!driver->options.audits_each_step || !leads || replica->wake <= now)
        return;
    if (!manager_audit(replica->manager, &error))
        error_set(&driver->breach, "audit: %s", error.message);
    replica->wake = manager_next_wake(replica->manager);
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
        error_set(&driver->breach, "the core sent a bad request: %s %s: %s",
                  method_name(exchange->method), exchange->path, refusal);
    return reply;
}

static void give_reply(struct driver *driver, struct exchange *exchange, const struct reply *reply)
{
    manager_request_done(driver->leader.manager, exchange->request, reply, core_time(driver));
    exchange->request = NULL;
    driver->leader.has_news = true;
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

void driver_pause(struct driver *driver, int64_t duration)
{
    int64_t end = driver->server->now + duration;
    for (size_t i = driver->exchanges.count; i-- > 0;) {
        struct exchange *exchange = driver->exchanges.items[i];
        if (exchange->request != NULL || end < exchange->sent_at + LONGEST_REQUEST)
            continue;
        carry_out(driver, exchange);
        drop_exchange(driver, exchange);
    }
    driver->server->now = end;
}

static void step_exchange(struct driver *driver, struct exchange *exchange)
{
    static const struct reply silence = {.failure = "connection reset"};
    static const struct reply refusals[] = {
        {.status = HTTP_SERVER_ERROR},
        {.status = HTTP_CONFLICT},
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
        exchange->lingers =
            count_lingering(driver) < MAX_LINGERING && dice_chance(&driver->dice, 70);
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

/* Something that could happen next: to an exchange, a feed, or else the replica's core. */
struct choice {
    struct replica *replica;
    struct feed *feed;
    struct exchange *exchange;
    unsigned weight;
};

struct choices {
    struct choice all[2 * (KIND_COUNT + 1) + MAX_IN_FLIGHT + MAX_LINGERING];
    size_t count;
    unsigned weight;
};

static void offer(struct choices *choices, struct choice choice)
{
    choices->all[choices->count++] = choice;
    choices->weight += choice.weight;
}

static void offer_replica(struct driver *driver, struct replica *replica, struct choices *choices)
{
    if (replica->manager == NULL)
        return;
    for (struct feed *feed = replica->feeds; feed < replica->feeds + replica->feed_count; feed++)
        if (feed_has_news(feed))
            offer(choices, (struct choice){replica, feed, .weight = feed->slow ? 1 : SLOWNESS});
    if (replica->has_news || replica->wake <= core_time(driver) ||
        (replica->may_send && has_room_to_send(driver)))
        offer(choices, (struct choice){
                           replica, .weight = replica->short_slices > 0 ? LATENESS : 2 * SLOWNESS});
}

bool driver_step(struct driver *driver)
{
    struct replica *leader = &driver->leader;
    if (leader->manager == NULL)
        return false;
    approach_office(driver);
    struct choices choices;
    choices.count = choices.weight = 0;
    offer_replica(driver, leader, &choices);
    offer_replica(driver, &driver->standby, &choices);
    VECTOR_FOR_EACH (struct exchange, exchange, &driver->exchanges)
        if (!exchange->lingers || driver->runs_until_idle)
            offer(&choices,
                  (struct choice){.exchange = exchange,
                                  .weight = exchange->request == NULL ? LATENESS : SLOWNESS});
    bool in_order = driver->options.seed == 0;
    if ((choices.count == 0 || in_order || dice_chance(&driver->dice, 20)) &&
        fleet_step(&driver->fleet, leader->manager)) {
        leader->has_news = true;
        return true;
    }
    if (choices.count == 0)
        return false;
    unsigned ticket = in_order ? 0 : dice_roll(&driver->dice, choices.weight);
    const struct choice *choice = choices.all;
    while (ticket >= choice->weight)
        ticket -= choice++->weight;
    if (choice->exchange != NULL)
        step_exchange(driver, choice->exchange);
    else if (choice->feed != NULL)
        step_feed(driver, choice->replica, choice->feed);
    else
        step_core(driver, choice->replica);
    approach_office(driver);
    return true;
}

bool driver_is_sound(const struct driver *driver, struct error *error)
{
    const struct error *breach =
        driver->fleet.breach.message[0] != '\0' ? &driver->fleet.breach : &driver->breach;
    return breach->message[0] == '\0' || error_set(error, "%s", breach->message);
}

static bool run_all_steps(struct driver *driver, struct error *error)
{
    for (size_t steps = 0; driver_step(driver); steps++)
        if (steps == MAX_STEPS_TO_IDLE)
            return error_set(error, "the core never rests; it last wrote %s",
                             driver_last_write(driver));
    return driver_is_sound(driver, error);
}

/* The audit looks at everything again, so a request after it was either put off or missed. */
static bool audit(struct driver *driver, struct error *error)
{
    struct replica *leader = &driver->leader;
    if (driver->office != OFFICE_LEADING)
        return true;
    bool put_off = leader->wake <= core_time(driver) + LONGEST_DEFERRAL;
    if (!manager_audit(leader->manager, error))
        return error_prefix(error, "audit: ");
    leader->has_news = true;
    step_core(driver, leader);
    const struct exchange *missed = vector_at(&driver->exchanges, 0);
    return missed == NULL || put_off ||
           error_set(error, "an idle core had yet to send %s %s %s", method_name(missed->method),
                     missed->path, buffer_text(&missed->request->body));
}

bool driver_run_until_idle(struct driver *driver, struct error *error)
{
    driver->runs_until_idle = true;
    bool rested =
        driver->leader.manager == NULL ||
        (run_all_steps(driver, error) && audit(driver, error) && run_all_steps(driver, error));
    driver->runs_until_idle = false;
    return rested;
}

int64_t driver_next_wake(const struct driver *driver)
{
    int64_t wake = MIN_OF(driver->leader.wake, driver->standby.wake);
    return MIN_OF(wake == TIME_NEVER ? wake : wake - driver->skew, fleet_next_wake(&driver->fleet));
}

bool driver_advance(struct driver *driver, int64_t duration, struct error *error)
{
    int64_t end = driver->server->now + duration;
    for (size_t wakes = 0; wakes < MAX_WAKES; wakes++) {
        if (!driver_run_until_idle(driver, error))
            return false;
        if (driver->leader.manager == NULL || driver_next_wake(driver) > end) {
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
