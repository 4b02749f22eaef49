/* Keeps the token and the certificates current, and gives them to libcurl. */
#ifndef SLUICE_KUBE_CREDENTIALS_H
#define SLUICE_KUBE_CREDENTIALS_H
#include <curl/curl.h>

#include "sluice/kube.h"

struct credentials;

/* Called when a wait for credentials is over. failure is NULL if there are some. */
typedef void credentials_handler(void *context, const char *failure);

struct credentials *credentials_new(const struct kube_options *options,
                                    credentials_handler *arrived, void *context);
void credentials_free(struct credentials *credentials);
/* Whether they can be used now. If not, the handler will be called. */
bool credentials_ready(struct credentials *credentials);
/* Adds to the options and the headers. Returns a number that stands for what was given. */
unsigned credentials_apply(const struct credentials *credentials, CURL *easy,
                           struct curl_slist **headers);
void credentials_accepted(struct credentials *credentials);
/* After a 401. Returns whether a second try would have other credentials. */
bool credentials_rejected(struct credentials *credentials, unsigned generation);
#endif
