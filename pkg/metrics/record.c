/* Counts what happens, in the core and at the edge. */
#include <stdio.h>

#include "state.h"

static const char *const attempt_results[] = {"inadmissible", "success"};

struct metrics *metrics_new(const struct config *config, const char *version)
{
    struct metrics *metrics = ALLOC(struct metrics);
    metrics->resources = config->metrics.cluster_queue_resources;
    metrics->local_queues = config->metrics.local_queues;
    metrics->cohorts = config->metrics.cohorts;
    metrics->leading = !config->election.enabled;
    metrics->lease_name = config->election.enabled ? text_copy(config->election.lease_name) : NULL;
    metrics->version = text_copy(version);
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    if (metrics == NULL)
        return;
    registry_release(&metrics->registry);
    map_release(&metrics->tallies);
    arena_release(&metrics->tally_arena);
    buffer_release(&metrics->owner);
    free(metrics->lease_name);
    free(metrics->version);
    free(metrics);
}

void metrics_set_leader(struct metrics *metrics, bool leading)
{
    if (metrics != NULL && metrics->lease_name != NULL)
        metrics->leading = leading;
}

const char *metrics_role(const struct metrics *metrics)
{
    if (metrics->lease_name == NULL)
        return "standalone";
    return metrics->leading ? "leader" : "follower";
}

const char *metrics_owner(struct metrics *metrics, enum metric_id metric,
                          const struct label_values *labels)
{
    const struct family *family = &metrics_families[metric];
    struct buffer *owner = &metrics->owner;
    buffer_clear(owner);
    if (family_has_label(family, LABEL_POLICY))
        buffer_format(owner, "Policy %s/%s", labels->of[LABEL_NAMESPACE], labels->of[LABEL_POLICY]);
    else if (family_has_label(family, LABEL_NAMESPACE))
        buffer_format(owner, "LocalQueue %s/%s", labels->of[LABEL_NAMESPACE],
                      labels->of[LABEL_NAME]);
    else if (family_has_label(family, LABEL_CLUSTER_QUEUE) ||
             family_has_label(family, LABEL_PREEMPTING_CLUSTER_QUEUE))
        buffer_format(owner, "ClusterQueue %s", labels->of[LABEL_CLUSTER_QUEUE]);
    else if (family_has_label(family, LABEL_COHORT))
        buffer_format(owner, "Cohort %s", labels->of[LABEL_COHORT]);
    return owner->length == 0 ? NULL : owner->data;
}

void metrics_add(struct metrics *metrics, enum metric_id metric, const struct label_values *labels,
                 double value)
{
    registry_record(&metrics->registry, metric, labels, metrics_owner(metrics, metric, labels),
                    value);
}

/* Clocks differ between machines, and a negative wait would make a histogram's sum fall. */
static double seconds_of(int64_t duration)
{
    return (double)MAX_OF(duration, 0) / SECOND;
}

enum measure { MEASURE_ONE, MEASURE_FIRST, MEASURE_WAIT, MEASURE_STAGE_WAIT };

static const struct rule {
    enum occurrence_type occurrence;
    enum metric_id metric;
    enum measure measure;
} rules[] = {
    {OCCURRENCE_ADMISSION_ATTEMPT, METRIC_ADMISSION_ATTEMPTS_TOTAL, MEASURE_ONE},
    {OCCURRENCE_QUOTA_RESERVED, METRIC_QUOTA_RESERVED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_QUOTA_RESERVED, METRIC_QUOTA_RESERVED_WAIT, MEASURE_WAIT},
    {OCCURRENCE_QUOTA_RESERVED, METRIC_LOCAL_QUOTA_RESERVED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_QUOTA_RESERVED, METRIC_LOCAL_QUOTA_RESERVED_WAIT, MEASURE_WAIT},
    {OCCURRENCE_ADMITTED, METRIC_ADMITTED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_ADMITTED, METRIC_ADMISSION_WAIT, MEASURE_WAIT},
    {OCCURRENCE_ADMITTED, METRIC_ADMISSION_CHECKS_WAIT, MEASURE_STAGE_WAIT},
    {OCCURRENCE_ADMITTED, METRIC_LOCAL_ADMITTED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_ADMITTED, METRIC_LOCAL_ADMISSION_WAIT, MEASURE_WAIT},
    {OCCURRENCE_ADMITTED, METRIC_LOCAL_ADMISSION_CHECKS_WAIT, MEASURE_STAGE_WAIT},
    {OCCURRENCE_PODS_READY, METRIC_READY_WAIT, MEASURE_WAIT},
    {OCCURRENCE_PODS_READY, METRIC_ADMITTED_UNTIL_READY_WAIT, MEASURE_STAGE_WAIT},
    {OCCURRENCE_PODS_READY, METRIC_LOCAL_READY_WAIT, MEASURE_WAIT},
    {OCCURRENCE_PODS_READY, METRIC_LOCAL_ADMITTED_UNTIL_READY_WAIT, MEASURE_STAGE_WAIT},
    {OCCURRENCE_EVICTED, METRIC_EVICTED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_EVICTED, METRIC_EVICTED_ONCE_TOTAL, MEASURE_FIRST},
    {OCCURRENCE_EVICTED, METRIC_PODS_READY_TO_EVICTED_TIME, MEASURE_STAGE_WAIT},
    {OCCURRENCE_EVICTED, METRIC_LOCAL_EVICTED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_RELEASED, METRIC_EVICTION_LATENCY, MEASURE_STAGE_WAIT},
    {OCCURRENCE_GATE_OPENED, METRIC_GATE_REMOVAL, MEASURE_WAIT},
    {OCCURRENCE_PREEMPTED, METRIC_PREEMPTED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_FINISHED, METRIC_FINISHED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_FINISHED, METRIC_LOCAL_FINISHED_TOTAL, MEASURE_ONE},
    {OCCURRENCE_SLOTS_GRANTED, METRIC_CONCURRENCY_WAIT, MEASURE_WAIT},
    {OCCURRENCE_CANCELLED, METRIC_CONCURRENCY_CANCELLED_TOTAL, MEASURE_ONE},
};

/* Negative if the occurrence has no such measure. */
static double measure_of(const struct occurrence *occurrence, enum measure measure)
{
    switch (measure) {
    case MEASURE_FIRST:
        return occurrence->first ? 1 : -1;
    case MEASURE_WAIT:
        return seconds_of(occurrence->wait);
    case MEASURE_STAGE_WAIT:
        return occurrence->stage_wait == -1 ? -1 : seconds_of(occurrence->stage_wait);
    default:
        return 1;
    }
}

static bool applies(const struct metrics *metrics, const struct rule *rule,
                    const struct occurrence *occurrence)
{
    const struct family *family = &metrics_families[rule->metric];
    if (rule->occurrence != occurrence->type || measure_of(occurrence, rule->measure) < 0)
        return false;
    if (family_has_label(family, LABEL_POLICY))
        return true;
    if (family_has_label(family, LABEL_NAMESPACE))
        return metrics->local_queues && !text_is_empty(occurrence->local_queue);
    return !family_has_label(family, LABEL_CLUSTER_QUEUE) ||
           !text_is_empty(occurrence->cluster_queue);
}

static void tally_admission(struct metrics *metrics, const struct occurrence *occurrence)
{
    struct admission_tally *first = map_get(&metrics->tallies, occurrence->cluster_queue);
    struct admission_tally *tally = first;
    while (tally != NULL && strcmp(tally->priority_class, occurrence->priority_class) != 0)
        tally = tally->next;
    if (tally == NULL) {
        tally = ARENA_NEW(&metrics->tally_arena, struct admission_tally, 1);
        tally->next = first;
        tally->cluster_queue = arena_text(&metrics->tally_arena, occurrence->cluster_queue);
        tally->priority_class = arena_text(&metrics->tally_arena, occurrence->priority_class);
        map_put(&metrics->tallies, tally->cluster_queue, tally);
    }
    tally->count++;
}

static void notice(void *context, const struct occurrence *occurrence)
{
    struct metrics *metrics = context;
    struct label_values labels = {{
        [LABEL_CLUSTER_QUEUE] = occurrence->cluster_queue,
        [LABEL_IS_GROUP] = occurrence->reason,
        [LABEL_NAME] = occurrence->type == OCCURRENCE_GATE_OPENED ? occurrence->cause
                                                                  : occurrence->local_queue,
        [LABEL_NAMESPACE] = occurrence->namespace,
        [LABEL_POLICY] = occurrence->policy,
        [LABEL_PREEMPTING_CLUSTER_QUEUE] = occurrence->cluster_queue,
        [LABEL_PRIORITY_CLASS] = occurrence->priority_class,
        [LABEL_REASON] = occurrence->reason,
        [LABEL_REPLICA_ROLE] = metrics_role(metrics),
        [LABEL_RESULT] = occurrence->reason,
        [LABEL_UNDERLYING_CAUSE] = occurrence->cause,
    }};
    for (const struct rule *rule = rules; rule < rules + ARRAY_LENGTH(rules); rule++) {
        if (applies(metrics, rule, occurrence))
            metrics_add(metrics, rule->metric, &labels, measure_of(occurrence, rule->measure));
    }
    if (occurrence->type == OCCURRENCE_ADMISSION_ATTEMPT)
        metrics->attempts_in_run[text_equal(occurrence->reason, attempt_results[true])]++;
    else if (occurrence->type == OCCURRENCE_ADMITTED && metrics->cohorts)
        tally_admission(metrics, occurrence);
    else if (occurrence->type == OCCURRENCE_CLUSTER_QUEUE_DELETED)
        registry_forget(&metrics->registry, metrics_owner(metrics, METRIC_STATUS, &labels));
    else if (occurrence->type == OCCURRENCE_LOCAL_QUEUE_DELETED)
        registry_forget(&metrics->registry, metrics_owner(metrics, METRIC_LOCAL_STATUS, &labels));
}

struct observer metrics_observer(struct metrics *metrics)
{
    return (struct observer){.notice = notice, .context = metrics};
}

/* The core reads no clock, so the cycles of one run share its time evenly. */
void metrics_record_run(struct metrics *metrics, int64_t duration)
{
    if (metrics == NULL)
        return;
    size_t *attempts = metrics->attempts_in_run;
    double total = (double)(attempts[false] + attempts[true]);
    for (size_t result = 0; result < ARRAY_LENGTH(attempt_results); result++) {
        for (; attempts[result] > 0; attempts[result]--) {
            struct label_values labels = {{[LABEL_RESULT] = attempt_results[result],
                                           [LABEL_REPLICA_ROLE] = metrics_role(metrics)}};
            metrics_add(metrics, METRIC_ADMISSION_ATTEMPT_DURATION, &labels,
                        seconds_of(duration) / total);
        }
    }
}

static void count_exchange(struct metrics *metrics, enum metric_id metric,
                           struct label_values labels, int code)
{
    char text[16];
    (void)snprintf(text, sizeof(text), "%d", code);
    labels.of[LABEL_CODE] = text;
    metrics_add(metrics, metric, &labels, 1);
}

void metrics_record_request(struct metrics *metrics, const char *method, const char *resource,
                            int code, int64_t duration)
{
    if (metrics == NULL)
        return;
    struct label_values labels = {{[LABEL_METHOD] = method, [LABEL_RESOURCE] = resource}};
    count_exchange(metrics, METRIC_CLIENT_REQUESTS_TOTAL, labels, code);
    /* Adding 0 makes the series, so that a rate sees the first error. */
    bool failed = code == 0 || code == 401 || code == 403 || code == 429 || code >= 500;
    metrics_add(metrics, METRIC_CLIENT_ERRORS_TOTAL, &labels, failed);
    if (duration >= 0)
        metrics_add(metrics, METRIC_CLIENT_REQUEST_DURATION, &labels, seconds_of(duration));
}

void metrics_record_watch_restart(struct metrics *metrics, const char *resource, const char *reason)
{
    struct label_values labels = {{[LABEL_RESOURCE] = resource, [LABEL_REASON] = reason}};
    if (metrics != NULL)
        metrics_add(metrics, METRIC_WATCH_RESTARTS_TOTAL, &labels, 1);
}

void metrics_record_webhook(struct metrics *metrics, const char *webhook, int code,
                            int64_t duration)
{
    if (metrics == NULL)
        return;
    struct label_values labels = {{[LABEL_WEBHOOK] = webhook}};
    count_exchange(metrics, METRIC_WEBHOOK_REQUESTS_TOTAL, labels, code);
    metrics_add(metrics, METRIC_WEBHOOK_DURATION, &labels, seconds_of(duration));
}
