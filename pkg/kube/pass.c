/* A Pass's secret, name, object and URL. */
#include "sluice/kube/pass.h"

#include <gnutls/crypto.h>
#include <stdio.h>

#define BYTES (PASS_SECRET_LENGTH / 2)

static const char *hexadecimal(struct arena *arena, const unsigned char *bytes)
{
    char *text = ARENA_NEW(arena, char, PASS_SECRET_LENGTH + 1);
    for (size_t i = 0; i < BYTES; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    return text;
}

const char *pass_new_secret(struct arena *arena)
{
    unsigned char bytes[BYTES];
    if (gnutls_rnd(GNUTLS_RND_KEY, bytes, sizeof bytes) != 0)
        abort();
    return hexadecimal(arena, bytes);
}

const char *pass_name(struct arena *arena, const char *secret)
{
    unsigned char digest[BYTES];
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, secret, strlen(secret), digest) != 0)
        abort();
    return hexadecimal(arena, digest);
}

struct json *pass_new(struct arena *arena, const char *name, const struct json *user)
{
    struct json *pass = json_new(arena, JSON_OBJECT);
    json_put_text(pass, "apiVersion", PASS_API_VERSION);
    json_put_text(pass, "kind", PASS_KIND);
    json_put_text(json_open_object(pass, "metadata"), "name", name);
    json_put(pass, "spec", user);
    return pass;
}

const char *pass_path(struct arena *arena, const char *namespace, const char *name)
{
    struct buffer path = {0};
    buffer_add(&path, "/apis/" PASS_API_VERSION);
    if (namespace != NULL) {
        buffer_add(&path, "/namespaces/");
        buffer_add_url_escaped(&path, namespace);
    }
    buffer_add(&path, name != NULL ? "/" PASS_PLURAL "/" : "/" PASS_PLURAL);
    buffer_add_url_escaped(&path, name != NULL ? name : "");
    const char *text = arena_text(arena, path.data);
    buffer_release(&path);
    return text;
}
