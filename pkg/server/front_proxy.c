/* Learns who a caller is from the headers of the API server's front proxy, if it is that proxy. */
#include <ctype.h>
#include <strings.h>

#include "guest.h"

#define SETTINGS_PATH "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
#define SETTINGS_LIFETIME (30 * SECOND)

/* Each of the lists is JSON in a string. */
static const struct json *list_setting(struct guest *guest, const char *key)
{
    const char *text = json_text(json_get(guest->gateway->front_proxy, key));
    struct error ignored;
    return text == NULL ? NULL : json_parse(&guest->visit.arena, text, strlen(text), &ignored);
}

static bool is_front_proxy(struct guest *guest)
{
    const char *authorities =
        json_text(json_get(guest->gateway->front_proxy, "requestheader-client-ca-file"));
    const char *name =
        authorities == NULL
            ? NULL
            : exchange_verified_name(guest->visit.exchange, authorities, &guest->visit.arena);
    const struct json *allowed = list_setting(guest, "requestheader-allowed-names");
    JSON_FOR_EACH (candidate, allowed)
        if (name != NULL && text_equal(json_text(candidate), name))
            return true;
    return name != NULL && json_count(allowed) == 0;
}

struct identity {
    struct json *user;
    const struct json *names, *uids, *groups, *extras; /* the headers that carry each */
};

static bool is_among(const struct json *headers, const char *name)
{
    JSON_FOR_EACH (header, headers)
        if (json_text(header) != NULL && strcasecmp(header->text, name) == 0)
            return true;
    return false;
}

/* The key of an extra is the rest of its header's name, in lower case and percent-encoded. */
static const char *extra_key(struct arena *arena, const char *rest)
{
    char *key = arena_text(arena, rest), *end = key;
    for (; *rest != '\0'; rest++) {
        if (rest[0] == '%' && isxdigit((unsigned char)rest[1]) &&
            isxdigit((unsigned char)rest[2])) {
            *end++ = (char)strtol((char[]){rest[1], rest[2], '\0'}, NULL, 16);
            rest += 2;
        } else {
            *end++ = (char)tolower((unsigned char)*rest);
        }
    }
    *end = '\0';
    return key;
}

static void read_header(void *context, const char *name, const char *value)
{
    const struct identity *identity = context;
    struct json *user = identity->user;
    if (is_among(identity->names, name) && json_get(user, "username") == NULL && value[0] != '\0')
        json_put_text(user, "username", value);
    if (is_among(identity->uids, name) && json_get(user, "uid") == NULL)
        json_put_text(user, "uid", value);
    if (is_among(identity->groups, name))
        json_put_text(json_open_array(user, "groups"), NULL, value);
    JSON_FOR_EACH (prefix, identity->extras)
        if (json_text(prefix) != NULL && strncasecmp(name, prefix->text, strlen(prefix->text)) == 0)
            json_put_text(json_open_array(json_open_object(user, "extra"),
                                          extra_key(user->arena, name + strlen(prefix->text))),
                          NULL, value);
}

static void identify(struct guest *guest)
{
    struct visit *visit = &guest->visit;
    if (!is_front_proxy(guest)) {
        visit_refuse(visit, 401, "the client certificate is not the front proxy's");
        return;
    }
    struct identity identity = {json_new(&visit->arena, JSON_OBJECT),
                                list_setting(guest, "requestheader-username-headers"),
                                list_setting(guest, "requestheader-uid-headers"),
                                list_setting(guest, "requestheader-group-headers"),
                                list_setting(guest, "requestheader-extra-headers-prefix")};
    exchange_each_header(visit->exchange, read_header, &identity);
    visit->user = identity.user;
    if (json_get(visit->user, "username") == NULL)
        visit_refuse(visit, 401, "the front proxy names no user");
    else
        guest->next(visit);
}

static void on_settings(struct guest *guest, const struct reply *reply)
{
    struct gateway *gateway = guest->gateway;
    if (!kube_succeeded(reply)) {
        guest_give_up(guest, "read the ConfigMap extension-apiserver-authentication", reply);
        return;
    }
    arena_release(&gateway->front_proxy_arena);
    gateway->front_proxy = json_copy(&gateway->front_proxy_arena, json_get(reply->body, "data"));
    gateway->front_proxy_read_at = system_uptime();
    identify(guest);
}

void guest_check_front_proxy(struct guest *guest)
{
    const struct gateway *gateway = guest->gateway;
    if (gateway->front_proxy != NULL &&
        system_uptime() - gateway->front_proxy_read_at < SETTINGS_LIFETIME)
        identify(guest);
    else if (guest_may_call(guest))
        guest_call(guest, (struct kube_request){.path = SETTINGS_PATH, .resource = "configmaps"},
                   NULL, on_settings);
}
