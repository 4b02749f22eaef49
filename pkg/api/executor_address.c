/* Reads from a runner pod where its executor is, and how to know it. */
#include "sluice/api/runner_link.h"

static const struct json *named(const struct json *list, const char *name)
{
    JSON_FOR_EACH (item, list) {
        if (text_equal(json_text(json_get(item, "name")), name))
            return item;
    }
    return NULL;
}

static int64_t port_of(const struct json *pod)
{
    JSON_FOR_EACH (container, json_at(pod, "spec.containers")) {
        const struct json *port = named(json_get(container, "ports"), EXECUTOR_PORT_NAME);
        if (port != NULL)
            return json_int(json_get(port, "containerPort"), 0);
    }
    return EXECUTOR_PORT;
}

bool executor_address_decode(const struct json *pod, struct executor_address *address)
{
    *address = (struct executor_address){0};
    const struct json *init =
        named(json_at(pod, "status.initContainerStatuses"), EXECUTOR_INIT_CONTAINER);
    const struct json *end = json_at(init, "state.terminated");
    const char *ip = json_text(json_at(pod, "status.podIP"));
    const char *message = json_text(json_get(end, "message"));
    const size_t digits = sizeof address->fingerprint - 1;
    int64_t port = port_of(pod);
    if (text_is_empty(ip) || strlen(ip) >= sizeof address->ip || port < 1 || port > UINT16_MAX ||
        json_int(json_get(end, "exitCode"), -1) != 0 || message == NULL ||
        strspn(message, "0123456789abcdef") != digits)
        return false;
    memcpy(address->ip, ip, strlen(ip) + 1);
    memcpy(address->fingerprint, message, digits);
    address->port = (int)port;
    return true;
}
