/* Makes and reads X.509 certificates with GnuTLS. */
#include "sluice/x509.h"

#include <arpa/inet.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <nettle/base64.h>

struct chain {
    gnutls_x509_crt_t *certificates;
    unsigned count;
};

static bool check(int code, const char *what, struct error *error)
{
    return code >= 0 || error_set(error, "%s: %s", what, gnutls_strerror(code));
}

static gnutls_datum_t datum_of(const char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static char *text_of(gnutls_datum_t datum)
{
    return text_format("%.*s", (int)datum.size, (const char *)datum.data);
}

static bool read_chain(const char *text, struct chain *chain, struct error *error)
{
    if (strstr(text, "CERTIFICATE-----") == NULL)
        return error_set(error, "holds no PEM certificate");
    gnutls_datum_t datum = datum_of(text);
    struct chain read;
    int code = gnutls_x509_crt_list_import2(&read.certificates, &read.count, &datum,
                                            GNUTLS_X509_FMT_PEM, 0);
    if (code >= 0)
        *chain = read;
    return check(code, "cannot read the certificate", error);
}

static void release_chain(struct chain *chain)
{
    for (unsigned i = 0; i < chain->count; i++)
        gnutls_x509_crt_deinit(chain->certificates[i]);
    gnutls_free(chain->certificates);
}

static bool read_key(const char *text, gnutls_x509_privkey_t *key, struct error *error)
{
    if (strstr(text, "PRIVATE KEY-----") == NULL)
        return error_set(error, "holds no PEM private key");
    if (strstr(text, "ENCRYPTED ") != NULL || strstr(text, ",ENCRYPTED") != NULL)
        return error_set(error, "the key has a password, which is not supported");
    gnutls_datum_t datum = datum_of(text);
    int code = gnutls_x509_privkey_init(key);
    if (code >= 0)
        code = gnutls_x509_privkey_import2(*key, &datum, GNUTLS_X509_FMT_PEM, NULL, 0);
    return check(code, "cannot read the key", error);
}

static int add_host(gnutls_x509_crt_t certificate, const char *host)
{
    unsigned char address[16];
    unsigned length = 0;
    if (inet_pton(AF_INET, host, address) == 1)
        length = 4;
    else if (inet_pton(AF_INET6, host, address) == 1)
        length = 16;
    if (length > 0)
        return gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_IPADDRESS, address,
                                                    length, GNUTLS_FSAN_APPEND);
    return gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_DNSNAME, host,
                                                (unsigned)strlen(host), GNUTLS_FSAN_APPEND);
}

static bool describe(gnutls_x509_crt_t certificate, gnutls_x509_privkey_t key,
                     const struct x509_profile *profile, struct error *error)
{
    const char *what = "cannot fill in the certificate";
    unsigned char serial[16], key_id[32];
    size_t key_id_size = sizeof key_id;
    arc4random_buf(serial, sizeof serial);
    serial[0] = (serial[0] & 0x3f) | 0x40; /* positive, with no leading zero */
    unsigned usage =
        GNUTLS_KEY_DIGITAL_SIGNATURE | (profile->authority ? GNUTLS_KEY_KEY_CERT_SIGN : 0);
    const char *purpose = profile->client ? GNUTLS_KP_TLS_WWW_CLIENT : GNUTLS_KP_TLS_WWW_SERVER;
    bool ok =
        check(gnutls_x509_crt_set_version(certificate, 3), what, error) &&
        check(gnutls_x509_crt_set_serial(certificate, serial, sizeof serial), what, error) &&
        check(gnutls_x509_crt_set_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0,
                                            profile->common_name,
                                            (unsigned)text_prefix_length(profile->common_name, 64)),
              what, error) &&
        check(gnutls_x509_crt_set_key(certificate, key), what, error) &&
        check(gnutls_x509_crt_get_key_id(certificate, 0, key_id, &key_id_size), what, error) &&
        check(gnutls_x509_crt_set_subject_key_id(certificate, key_id, key_id_size), what, error) &&
        check(gnutls_x509_crt_set_activation_time(certificate, profile->not_before / SECOND), what,
              error) &&
        check(gnutls_x509_crt_set_expiration_time(certificate, profile->not_after / SECOND), what,
              error) &&
        check(gnutls_x509_crt_set_basic_constraints(certificate, profile->authority, -1), what,
              error) &&
        check(gnutls_x509_crt_set_key_usage(certificate, usage), what, error) &&
        (profile->authority ||
         check(gnutls_x509_crt_set_key_purpose_oid(certificate, purpose, 0), what, error));
    for (size_t i = 0; ok && i < profile->host_count; i++)
        ok = check(add_host(certificate, profile->hosts[i]), profile->hosts[i], error);
    return ok;
}

static bool sign(gnutls_x509_crt_t certificate, gnutls_x509_crt_t issuer, gnutls_x509_privkey_t key,
                 struct error *error)
{
    /* Authorities that overlap share a name, so say which one signed. */
    unsigned char key_id[64];
    size_t size = sizeof key_id;
    if (gnutls_x509_crt_get_subject_key_id(issuer, key_id, &size, NULL) >= 0)
        gnutls_x509_crt_set_authority_key_id(certificate, key_id, size);
    return check(gnutls_x509_crt_sign2(certificate, issuer, key, GNUTLS_DIG_SHA256, 0),
                 "cannot sign the certificate", error);
}

static bool sign_as(gnutls_x509_crt_t certificate, const struct x509_pair *issuer,
                    struct error *error)
{
    struct chain chain = {0};
    gnutls_x509_privkey_t key = NULL;
    bool ok = read_chain(issuer->certificate, &chain, error) &&
              read_key(issuer->key, &key, error) && chain.count > 0 &&
              sign(certificate, chain.certificates[0], key, error);
    gnutls_x509_privkey_deinit(key);
    release_chain(&chain);
    return ok;
}

bool x509_issue(const struct x509_profile *profile, const struct x509_pair *issuer,
                struct x509_pair *pair, struct error *error)
{
    const char *what = "cannot make a certificate";
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_crt_t certificate = NULL;
    gnutls_datum_t key_text = {0}, certificate_text = {0};
    bool ok = check(gnutls_x509_privkey_init(&key), what, error) &&
              check(gnutls_x509_privkey_generate(
                        key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0),
                    what, error) &&
              check(gnutls_x509_crt_init(&certificate), what, error) &&
              describe(certificate, key, profile, error) &&
              (issuer != NULL ? sign_as(certificate, issuer, error)
                              : sign(certificate, certificate, key, error)) &&
              check(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &certificate_text),
                    what, error) &&
              check(gnutls_x509_privkey_export2_pkcs8(key, GNUTLS_X509_FMT_PEM, NULL,
                                                      GNUTLS_PKCS_PLAIN, &key_text),
                    what, error);
    if (ok)
        *pair = (struct x509_pair){text_of(certificate_text), text_of(key_text)};
    gnutls_free(certificate_text.data);
    gnutls_free(key_text.data);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
    return ok;
}

void x509_pair_release(struct x509_pair *pair)
{
    free(pair->certificate);
    free(pair->key);
    *pair = (struct x509_pair){0};
}

bool x509_check_pair(const char *chain, const char *key, struct error *error)
{
    struct chain certificates = {0};
    gnutls_x509_privkey_t private_key = NULL;
    unsigned char wanted[32] = {0}, given[32] = {0};
    size_t wanted_size = sizeof wanted, given_size = sizeof given;
    bool ok =
        read_chain(chain, &certificates, error) && read_key(key, &private_key, error) &&
        certificates.count > 0 &&
        check(gnutls_x509_crt_get_key_id(certificates.certificates[0], 0, wanted, &wanted_size),
              "cannot read the certificate's key", error) &&
        check(gnutls_x509_privkey_get_key_id(private_key, 0, given, &given_size),
              "cannot read the key", error) &&
        (memcmp(wanted, given, sizeof given) == 0 ||
         error_set(error, "the key does not belong to the certificate"));
    gnutls_x509_privkey_deinit(private_key);
    release_chain(&certificates);
    return ok;
}

static int64_t from_seconds(time_t seconds)
{
    return seconds >= TIME_NEVER / SECOND ? TIME_NEVER : MAX_OF(seconds, 0) * SECOND;
}

bool x509_validity(const char *chain, int64_t *not_before, int64_t *not_after, struct error *error)
{
    struct chain read = {0};
    bool ok = read_chain(chain, &read, error) && read.count > 0;
    if (ok) {
        *not_before = from_seconds(gnutls_x509_crt_get_activation_time(read.certificates[0]));
        *not_after = from_seconds(gnutls_x509_crt_get_expiration_time(read.certificates[0]));
    }
    release_chain(&read);
    return ok;
}

bool x509_verify(const char *chain, const char *authorities, const char *host, struct error *error)
{
    struct chain read = {0}, trusted = {0};
    unsigned faults = 0;
    bool ok = read_chain(chain, &read, error) && read_chain(authorities, &trusted, error) &&
              read.count > 0 &&
              check(gnutls_x509_crt_list_verify(read.certificates, read.count, trusted.certificates,
                                                trusted.count, NULL, 0,
                                                GNUTLS_VERIFY_DISABLE_TIME_CHECKS, &faults),
                    "cannot verify the certificate", error) &&
              (faults == 0 || error_set(error, "the certificate is not signed by the authority")) &&
              (gnutls_x509_crt_check_hostname(read.certificates[0], host) != 0 ||
               error_set(error, "the certificate is not for %s", host));
    release_chain(&read);
    release_chain(&trusted);
    return ok;
}

char *x509_base64_encode(const char *text)
{
    size_t length = strlen(text);
    char *base64 = alloc_zeroed(BASE64_ENCODE_RAW_LENGTH(length) + 1, 1);
    base64_encode_raw(base64, length, (const uint8_t *)text);
    return base64;
}

char *x509_base64_decode(const char *base64)
{
    if (base64 == NULL)
        return NULL;
    size_t size = strlen(base64), length = 0;
    char *text = alloc_zeroed(BASE64_DECODE_LENGTH(size) + 1, 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (base64_decode_update(&decoder, &length, (uint8_t *)text, size, base64) &&
        base64_decode_final(&decoder) && strlen(text) == length)
        return text;
    free(text);
    return NULL;
}
