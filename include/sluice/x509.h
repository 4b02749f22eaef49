/* Makes and reads X.509 certificates, as PEM text. Times are Unix nanoseconds. */
#ifndef SLUICE_X509_H
#define SLUICE_X509_H
#include "sluice/base.h"

struct x509_pair {
    char *certificate, *key;
};

struct x509_profile {
    const char *common_name;
    const char *const *hosts; /* DNS names and IP addresses */
    size_t host_count;
    int64_t not_before, not_after;
    bool authority; /* signs certificates; otherwise it serves TLS */
    bool client;    /* is for a TLS client instead */
};

/* Makes a P-256 key and its certificate. With no issuer it is self-signed. */
bool x509_issue(const struct x509_profile *profile, const struct x509_pair *issuer,
                struct x509_pair *pair, struct error *error);
/* Accepts a zeroed pair, and leaves one. */
void x509_pair_release(struct x509_pair *pair);
/* Checks that key, which has no password, belongs to the first certificate of chain. */
bool x509_check_pair(const char *chain, const char *key, struct error *error);
/* Of the first certificate. Fails unless the text holds certificates that all parse. */
bool x509_validity(const char *chain, int64_t *not_before, int64_t *not_after, struct error *error);
/* Checks that one of authorities signed chain, for host. Ignores the dates. */
bool x509_verify(const char *chain, const char *authorities, const char *host, struct error *error);

/* The caller frees both results. Decoding gives NULL unless it finds base64 of text. */
char *x509_base64_encode(const char *text);
char *x509_base64_decode(const char *base64);
#endif
