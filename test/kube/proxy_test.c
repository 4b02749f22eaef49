/* The environment picks the proxy that it would for kubectl. Nothing here opens a connection. */
#include "sluice/kube/proxy.h"

#include "sluice/base.h"
#include "support/unit.h"

#define EXCEPT(list)                                                                               \
    {                                                                                              \
        "HTTPS_PROXY=p:1", "NO_PROXY=" list                                                        \
    }

static const struct proxy_case {
    const char *variables[2], *host, *want; /* the host "plain" is asked over HTTP */
} proxy_cases[] = {
    {{"https_proxy=p:1"}, "api", "p:1"},
    {{"HTTPS_PROXY=p:1", "https_proxy=q:1"}, "api", "p:1"},
    {{"HTTPS_PROXY=", "https_proxy=q:1"}, "api", "q:1"},
    {{"HTTPS_PROXY=socks5://p:1"}, "api", "socks5h://p:1"},
    {{"ALL_PROXY=p:1", "HTTP_PROXY=p:1"}, "api", NULL},
    {{"HTTP_PROXY=p:1", "HTTPS_PROXY=q:1"}, "plain", "p:1"},
    {EXCEPT(""), "localhost", NULL},
    {EXCEPT(""), "127.1.2.3", NULL},
    {EXCEPT(""), "[::1]", NULL},
    {EXCEPT(""), "127.example", "p:1"},
    {EXCEPT("*"), "api", NULL},
    {EXCEPT("other, EXAMPLE.com"), "api.example.com", NULL},
    {EXCEPT("example.com"), "example.com", NULL},
    {EXCEPT("example.com"), "myexample.com", "p:1"},
    {EXCEPT("*.example.com"), "api.example.com", NULL},
    {EXCEPT(".example.com"), "example.com", "p:1"},
    {EXCEPT("api:443"), "api", NULL},
    {EXCEPT("api:6443,:443"), "api", "p:1"},
    {EXCEPT("10.96.0.1:443"), "10.96.0.1", NULL},
    {EXCEPT("10.96.0.0/12"), "10.111.255.1", NULL},
    {EXCEPT("10.96.0.0/12,0.1,10.112.0.1/33,10.112.0.1/x,::/0"), "10.112.0.1", "p:1"},
    {EXCEPT("fd00::/108"), "[fd00::a]", NULL},
    {EXCEPT("[fd00:0::a]:443"), "[fd00::a]", NULL},
    {EXCEPT("fd00::b"), "[fd00::a]", "p:1"},
};

START_TEST(the_variables_are_read_as_kubectl_reads_them)
{
    static const char *const names[] = {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY",
                                        "http_proxy",  "NO_PROXY",    "no_proxy"};
    const struct proxy_case *c = &proxy_cases[_i];
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        unsetenv(names[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(c->variables) && c->variables[i] != NULL; i++)
        putenv((char *)c->variables[i]);
    char *proxy = proxy_from_environment(!text_equal(c->host, "plain"), c->host, "443");
    ck_assert_pstr_eq(proxy, c->want);
    free(proxy);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("proxy");
    UNIT_ADD_TABLE(unit_case(suite, "environment"), the_variables_are_read_as_kubectl_reads_them,
                   proxy_cases);
    return suite;
}
