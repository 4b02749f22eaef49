/* The groups of one job: those on record keep their names, and the others are named now. */
#include <ctype.h>
#include <nettle/sha1.h>

#include "records.h"

#define KEY_STEM_MAX 40

struct survey {
    struct arena *arena;
    struct concurrency *all;
    struct realm *realm;
    const struct entrant_job *job;
    struct group_subject subject;
    const struct json *known[2];
    bool running;
    struct memberships found;
};

static const struct json *parse(struct arena *arena, const char *text)
{
    struct error error;
    return text == NULL ? NULL : json_parse(arena, text, strlen(text), &error);
}

/* A legal name, that resembles the group's and is the same on every replica. */
static const char *key_for(const struct survey *survey, const struct realm *realm,
                           const struct group_name *name)
{
    char stem[KEY_STEM_MAX + 2] = {0};
    size_t length = 0;
    for (const char *at = name->text; *at != '\0' && length < KEY_STEM_MAX; at++) {
        if ((unsigned char)*at < 0x80 && isalnum((unsigned char)*at))
            stem[length++] = (char)tolower((unsigned char)*at);
        else if (length > 0 && stem[length - 1] != '-')
            stem[length++] = '-';
    }
    if (length > 0 && stem[length - 1] != '-')
        stem[length] = '-';
    const char *identity = arena_format(survey->arena, "%s %s", name->parent_uid ? "uid" : "name",
                                        name->parent_uid != NULL ? name->parent_uid : name->text);
    struct sha1_ctx hash;
    uint8_t digest[8];
    sha1_init(&hash);
    sha1_update(&hash, strlen(identity), (const uint8_t *)identity);
    sha1_digest(&hash, sizeof(digest), digest);
    unsigned long long number = 0;
    for (size_t i = 0; i < sizeof(digest); i++)
        number = number << 8U | digest[i];
    if (realm->namespace != NULL)
        return arena_format(survey->arena, "%s/%s%016llx", realm->namespace, stem, number);
    const char *home = survey->all->core->settings->namespace;
    return arena_format(survey->arena, "%s/cluster.%s%016llx",
                        home != NULL ? home : "sluice-system", stem, number);
}

static const struct json *find_entry(const struct survey *survey, const struct source *source)
{
    const char *uid = source->object == NULL ? NULL : source->object->meta.uid;
    for (size_t i = 0; i < ARRAY_LENGTH(survey->known); i++) {
        JSON_FOR_EACH (entry, survey->known[i]) {
            if (text_equal(json_text(json_get(entry, "policyUID")), uid) &&
                !text_is_empty(json_text(json_get(entry, "name"))))
                return entry;
        }
    }
    return NULL;
}

/* A policy that always gives this name owns the group even while it has no job in it. */
static struct source *owner_of_name(const struct survey *survey, const struct group_name *name)
{
    const struct object namespace = {.namespace = survey->realm->namespace};
    const struct group_subject anyone = {.object = &namespace,
                                         .traits = &(struct job_traits){.user = NULL}};
    VECTOR_FOR_EACH (struct source, source, &survey->realm->sources) {
        const struct concurrency_policy_object *policy = source->object;
        struct group_name constant;
        struct error error;
        if (name->parent_uid == NULL && policy != NULL && policy->group.is_constant &&
            group_template_render(survey->arena, &policy->group, &anyone, &constant, &error) &&
            strcmp(constant.text, name->text) == 0)
            return source;
    }
    return vector_at(&survey->realm->sources, 0);
}

static void add(struct survey *survey, struct source *source, const struct group_name *name,
                const struct group_terms *terms)
{
    struct json *entry = json_open_object(survey->found.record, NULL);
    json_put_text(entry, "name", name->text);
    if (name->parent_uid != NULL)
        json_put_text(entry, "parentUID", name->parent_uid);
    if (source->object != NULL) {
        json_put_text(entry, "source", source_describe(survey->arena, source));
        json_put_text(entry, "policyUID", source->object->meta.uid);
    } else {
        json_put_text(entry, "policy", run_policy_name(terms->policy));
        json_put_int(entry, "limit", terms->limit);
        source = owner_of_name(survey, name);
    }
    struct seat *seat = &survey->found.seats[survey->found.count++];
    *seat = (struct seat){.source = source,
                          .key = key_for(survey, source->realm, name),
                          .name = name->text,
                          .terms = source->name != NULL ? source->terms : *terms};
    seat->shadowed =
        family_holds_seat(survey->all, survey->job->namespace, &survey->found.lineage, seat->key);
}

static void complain(struct survey *survey, const struct group_terms *terms, const char *message)
{
    /* What only counts a job never holds it. */
    if (survey->found.problem == NULL && terms->policy != RUN_ALLOW)
        survey->found.problem = message;
}

static void join(struct survey *survey, struct source *source, const struct json *entry,
                 const struct group_template *template, const struct group_terms *terms)
{
    struct group_name name = {json_text(json_get(entry, "name")),
                              json_text(json_get(entry, "parentUID"))};
    if (entry == NULL && template->reads_document && survey->subject.document == NULL)
        survey->subject.document = parse(survey->arena, survey->job->document);
    struct error error;
    if (entry != NULL) {
        add(survey, source, &name, terms);
    } else if (template->reads_document && survey->subject.document == NULL) {
        survey->found.unnamed_here |= source->realm->namespace != NULL;
        survey->found.unnamed_in_cluster |= source->realm->namespace == NULL;
    } else if (group_template_render(survey->arena, template, &survey->subject, &name, &error)) {
        add(survey, source, &name, terms);
        survey->found.gained |= terms->policy != RUN_ALLOW;
    } else {
        complain(survey, terms,
                 arena_format(survey->arena, "Its concurrency group, from %s, has no name: %s",
                              source_describe(survey->arena, source), error.message));
    }
}

static void join_annotated(struct survey *survey, struct source *source)
{
    const struct json *entry = find_entry(survey, source);
    const struct job_traits *traits = survey->job->traits;
    struct group_template template = {0};
    struct group_terms terms = {.limit = 1, .max_queued = -1};
    struct error error;
    if (survey->found.lineage.annotated) {
        if (concurrency_read_annotations(survey->arena, traits, &template, &terms, &error)) {
            join(survey, source, entry, &template, &terms);
            return;
        }
        complain(survey, &terms, arena_text(survey->arena, error.message));
    }
    if (entry == NULL || (traits != NULL && !survey->running && !survey->found.lineage.annotated))
        return;
    (void)run_policy_parse(json_text(json_get(entry, "policy")), &terms.policy, &error);
    terms.limit = (int32_t)MIN_OF(MAX_OF(json_int(json_get(entry, "limit"), 1), 0), INT32_MAX);
    join(survey, source, entry, &template, &terms);
}

static void join_policies(struct survey *survey, const struct realm *realm)
{
    VECTOR_FOR_EACH (struct source, source, &realm->sources) {
        const struct concurrency_policy_object *policy = source->object;
        if (policy == NULL)
            continue;
        const struct json *entry = find_entry(survey, source);
        bool stays = entry != NULL && (survey->running || survey->job->traits == NULL);
        if (!stays &&
            (survey->job->traits == NULL || !concurrency_policy_selects(policy, &survey->subject)))
            continue;
        /* To let its jobs go would break what the policy is there to promise. */
        if (policy->meta.problems != NULL)
            complain(survey, &policy->terms,
                     arena_format(survey->arena, "%s is not valid: %s",
                                  source_describe(survey->arena, source),
                                  policy->meta.problems->message));
        if (entry != NULL || policy->meta.problems == NULL)
            join(survey, source, entry, &policy->group, &policy->terms);
    }
}

static bool is_stricter(const struct seat *a, const struct seat *b)
{
    const struct vote x = {a->source, a->terms, 1}, y = {b->source, b->terms, 1};
    return vote_outweighs(&x, &y) || (a < b && !vote_outweighs(&y, &x));
}

/* A job takes one slot of a group, however many ways it is in it. */
static void shadow_duplicates(struct seat *seats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            seats[i].shadowed |=
                strcmp(seats[i].key, seats[j].key) == 0 && is_stricter(&seats[j], &seats[i]);
    }
}

struct memberships memberships_of(struct arena *arena, struct concurrency *all,
                                  const struct entrant_job *job, const struct json *document,
                                  const char *remembered, bool running)
{
    struct survey survey = {
        .arena = arena,
        .all = all,
        .realm = realm_open(all, job->namespace),
        .job = job,
        .subject = {cache_lookup(all->core->cache), job->object, job->traits, document},
        .known = {parse(arena, job->record),
                  text_equal(job->record, remembered) ? NULL : parse(arena, remembered)},
        .running = running,
        .found.record = json_new(arena, JSON_ARRAY)};
    survey.found.seats =
        ARENA_NEW(arena, struct seat, survey.realm->sources.count + all->cluster->sources.count);
    if (job->traits != NULL)
        survey.found.lineage = concurrency_lineage_of(&survey.subject);
    join_annotated(&survey, vector_at(&survey.realm->sources, 0));
    join_policies(&survey, survey.realm);
    join_policies(&survey, all->cluster);
    shadow_duplicates(survey.found.seats, survey.found.count);
    return survey.found;
}
