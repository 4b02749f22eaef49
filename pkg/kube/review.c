/* A TokenReview and then a SubjectAccessReview, with the verdict remembered for a short time. */
#include "sluice/kube/review.h"

#include <gnutls/crypto.h>

#include "sluice/kube/limiter.h"

#define ALLOWED_LIFETIME (60 * SECOND)
#define REFUSED_LIFETIME (5 * SECOND)
#define REVIEW_PATIENCE (4 * SECOND)
#define MAX_REVIEWS 256
/* Anyone who reaches the port can cause a review, and must not be able to load the API server. */
#define REVIEWS_PER_SECOND 10
#define REVIEW_BURST 50
#define DIGEST_BYTES 32

struct waiter {
    review_handler *done;
    void *context;
};

struct review {
    struct reviewer *reviewer;
    struct link link;
    unsigned char digest[DIGEST_BYTES]; /* of the token, which is not kept */
    struct kube_call *call;             /* NULL once there is a verdict */
    struct vector waiters;
    char *user, *message;
    unsigned status;
    int64_t expires_at;
};

struct reviewer {
    struct kube *kube;
    const char *path;
    struct list reviews; /* oldest first */
    struct limiter limiter;
    struct kube_trouble trouble;
};

/* Takes message. */
static void decide(struct review *review, unsigned status, int64_t lifetime, char *message)
{
    review->call = NULL;
    review->status = status;
    review->message = message;
    review->expires_at = system_uptime() + lifetime;
    VECTOR_FOR_EACH (struct waiter, waiter, &review->waiters) {
        waiter->done(waiter->context, status, message);
        free(waiter);
    }
    vector_release(&review->waiters);
}

static void give_up(struct review *review)
{
    decide(review, 503, 0, text_copy("the token could not be checked; see the manager's log"));
}

static void forget(struct review *review)
{
    if (review->call != NULL) {
        kube_cancel(review->call);
        give_up(review);
    }
    list_remove(&review->link);
    free(review->user);
    free(review->message);
    free(review);
}

static bool was_answered(struct review *review, const char *action, const struct reply *reply)
{
    if (kube_succeeded(reply))
        return true;
    kube_trouble_note(review->reviewer->kube, &review->reviewer->trouble, action, reply);
    give_up(review);
    return false;
}

static void post(struct review *review, const struct json *object, struct kube_request request)
{
    struct buffer body = {0};
    json_write(&body, object);
    request.method = "POST";
    request.body = body.data;
    request.patience = REVIEW_PATIENCE;
    request.context = review;
    review->call = kube_call(review->reviewer->kube, &request);
    buffer_release(&body);
}

static void on_access_reviewed(void *context, const struct reply *reply)
{
    struct review *review = context;
    if (!was_answered(review, "create a SubjectAccessReview", reply))
        return;
    kube_trouble_clear(&review->reviewer->trouble);
    if (json_bool(json_at(reply->body, "status.allowed"), false))
        decide(review, 200, ALLOWED_LIFETIME, text_copy("allowed"));
    else
        decide(review, 403, REFUSED_LIFETIME,
               text_format("user %s may not get %s", review->user, review->reviewer->path));
}

static void on_token_reviewed(void *context, const struct reply *reply)
{
    struct review *review = context;
    if (!was_answered(review, "create a TokenReview", reply))
        return;
    const struct json *user = json_at(reply->body, "status.user");
    review->user = text_copy(json_text(json_get(user, "username")));
    if (!json_bool(json_at(reply->body, "status.authenticated"), false) || review->user == NULL) {
        decide(review, 401, REFUSED_LIFETIME, text_copy("the bearer token is not valid"));
        return;
    }
    struct arena arena = {0};
    struct json *object = json_new(&arena, JSON_OBJECT);
    struct json *spec = json_open_object(object, "spec");
    json_put_text(spec, "user", review->user);
    json_put(spec, "uid", json_get(user, "uid"));
    json_put(spec, "groups", json_get(user, "groups"));
    json_put(spec, "extra", json_get(user, "extra"));
    struct json *attributes = json_open_object(spec, "nonResourceAttributes");
    json_put_text(attributes, "path", review->reviewer->path);
    json_put_text(attributes, "verb", "get");
    post(review, object,
         (struct kube_request){.path = "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                               .resource = "subjectaccessreviews",
                               .done = on_access_reviewed});
    arena_release(&arena);
}

static struct review *begin(struct reviewer *reviewer, const char *token,
                            const unsigned char *digest)
{
    if (reviewer->reviews.count >= MAX_REVIEWS)
        forget(LIST_POP(&reviewer->reviews, struct review, link));
    struct review *review = ALLOC(struct review);
    review->reviewer = reviewer;
    memcpy(review->digest, digest, DIGEST_BYTES);
    list_append(&reviewer->reviews, &review->link);
    struct arena arena = {0};
    struct json *object = json_new(&arena, JSON_OBJECT);
    json_put_text(json_open_object(object, "spec"), "token", token);
    post(review, object,
         (struct kube_request){.path = "/apis/authentication.k8s.io/v1/tokenreviews",
                               .resource = "tokenreviews",
                               .done = on_token_reviewed});
    arena_release(&arena);
    return review;
}

/* Drops the expired verdicts on the way. */
static struct review *find(struct reviewer *reviewer, const unsigned char *digest, int64_t now)
{
    struct review *found = NULL;
    LIST_FOR_EACH (struct review, review, &reviewer->reviews, link) {
        if (review->call == NULL && now >= review->expires_at)
            forget(review);
        else if (memcmp(review->digest, digest, DIGEST_BYTES) == 0)
            found = review;
    }
    return found;
}

void reviewer_check(struct reviewer *reviewer, const char *token, review_handler *done,
                    void *context)
{
    unsigned char digest[DIGEST_BYTES];
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, token, strlen(token), digest) != 0)
        abort();
    int64_t now = system_uptime();
    struct review *review = find(reviewer, digest, now);
    if (review == NULL && limiter_wait(&reviewer->limiter, now) == 0) {
        limiter_take(&reviewer->limiter, now);
        review = begin(reviewer, token, digest);
    }
    if (review == NULL) {
        done(context, 429, "too many new tokens; try again shortly");
    } else if (review->call == NULL) {
        done(context, review->status, review->message);
    } else {
        struct waiter *waiter = ALLOC(struct waiter);
        *waiter = (struct waiter){done, context};
        vector_push(&review->waiters, waiter);
    }
}

struct reviewer *reviewer_new(struct kube *kube, const char *path)
{
    struct reviewer *reviewer = ALLOC(struct reviewer);
    *reviewer = (struct reviewer){
        .kube = kube, .path = path, .limiter = limiter_make(REVIEWS_PER_SECOND, REVIEW_BURST)};
    return reviewer;
}

void reviewer_free(struct reviewer *reviewer)
{
    if (reviewer == NULL)
        return;
    LIST_FOR_EACH (struct review, review, &reviewer->reviews, link)
        forget(review);
    free(reviewer);
}
