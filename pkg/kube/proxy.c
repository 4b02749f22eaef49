/* Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
#include "sluice/kube/proxy.h"

#include <arpa/inet.h>
#include <strings.h>

#include "sluice/base.h"

#define SOCKS "socks5"

struct address {
    size_t bits; /* 0 for a name */
    unsigned char bytes[sizeof(struct in6_addr)];
};

static const char *variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return text_is_empty(value) ? getenv(fallback) : value;
}

static struct address address_of(struct arena *arena, const char *host)
{
    struct address address = {0};
    if (host[0] == '[')
        host = arena_bytes(arena, host + 1, strcspn(host + 1, "]"));
    if (inet_pton(AF_INET, host, address.bytes) == 1)
        address.bits = 32;
    else if (inet_pton(AF_INET6, host, address.bytes) == 1)
        address.bits = 128;
    return address;
}

/* length may be NULL, for the one address. */
static bool is_in_network(const struct address *address, struct address network, const char *length)
{
    int64_t bits = (int64_t)network.bits;
    if (address->bits == 0 || address->bits != network.bits ||
        (length != NULL && !text_to_int64(length, &bits)) || bits < 0 ||
        bits > (int64_t)network.bits)
        return false;
    for (int64_t i = 0; i < bits; i++) {
        if ((address->bytes[i / 8] ^ network.bytes[i / 8]) & (0x80 >> i % 8))
            return false;
    }
    return true;
}

/* With a dot or "*." in front, a domain stands only for the names below it. */
static bool is_in_domain(const char *host, const char *domain)
{
    domain += text_has_prefix(domain, "*.");
    if (domain[0] == '\0' || strlen(host) < strlen(domain))
        return false;
    const char *tail = host + strlen(host) - strlen(domain);
    return strcasecmp(tail, domain) == 0 && (domain[0] == '.' || tail == host || tail[-1] == '.');
}

static bool is_excepted(struct arena *arena, char *entry, const char *host, const char *port)
{
    if (text_equal(entry, "*"))
        return true;
    char *colon = strrchr(entry, ':');
    bool has_port =
        colon != NULL && colon > entry && (colon == strchr(entry, ':') || colon[-1] == ']');
    if (has_port && !text_equal(colon + 1, port))
        return false;
    if (has_port)
        *colon = '\0';
    struct address address = address_of(arena, host);
    const char *name = strsep(&entry, "/");
    return address.bits == 0 ? is_in_domain(host, name)
                             : is_in_network(&address, address_of(arena, name), entry);
}

char *proxy_from_environment(bool secure, const char *host, const char *port)
{
    const char *proxy =
        secure ? variable("HTTPS_PROXY", "https_proxy") : variable("HTTP_PROXY", "http_proxy");
    const char *listed = variable("NO_PROXY", "no_proxy");
    struct arena arena = {0};
    char *rest = arena_format(&arena, "localhost,127.0.0.0/8,::1,%s", listed == NULL ? "" : listed);
    bool direct = text_is_empty(proxy);
    for (char *entry; !direct && (entry = strsep(&rest, ", \t")) != NULL;)
        direct = is_excepted(&arena, entry, host, port);
    arena_release(&arena);
    if (direct)
        return NULL;
    /* As with kubectl, the proxy resolves the name. */
    return text_has_prefix(proxy, SOCKS "://") ? text_format(SOCKS "h%s", proxy + strlen(SOCKS))
                                               : text_copy(proxy);
}
