/* Traces as spreadsheets save them. */
#include "sluice/manifest/trace.h"

#include "support/unit.h"

static struct manifests manifests;
static struct buffer text;

static void tear_down(void)
{
    manifests_release(&manifests);
    buffer_release(&text);
}

static const char *outcome(const char *file)
{
    struct vector rows = {0}, resources = {0};
    vector_push(&resources, "nvidia.com/gpu");
    manifests_parse(&manifests, "t.csv", file, strlen(file));
    trace_read(&manifests, manifests.tables.items[0], &resources, &rows);
    VECTOR_FOR_EACH (const struct trace_row, row, &rows) {
        buffer_format(&text, "%s %s %s %d", row->name ? row->name : "-", row->queue,
                      duration_format(row->duration).text, row->pods);
        for (size_t i = 0; i < row->requests.count; i++)
            buffer_format(&text, " %s=%s", row->requests.items[i].name,
                          quantity_format(row->requests.items[i].amount, "").text);
        buffer_add(&text, "|");
    }
    VECTOR_FOR_EACH (const struct finding, finding, &manifests.findings.all)
        finding_render(&text, finding);
    vector_release(&rows);
    vector_release(&resources);
    return buffer_text(&text);
}

#define CLEAN "a q 1m30s 2 cpu=500m|"

static const struct {
    const char *text, *outcome;
} cases[] = {
    {"name,queue,duration,pods,cpu\na,q,90,2,0.5\n", CLEAN},
    {"\xEF\xBB\xBFName;Queue;DURATION;Pods;CPU\r\na;q;0:01:30;2,0;0,5", CLEAN},
    {"sep=;\nname;queue;duration;pods;cpu\na;q;1.5m;2;500m\n", CLEAN},
    {"cpu\tpods\tduration\tqueue\tname\n5E-01\t2\t90\tq\ta\n", CLEAN},
    {"Jobs by queue, March,,,\n,,,,\n\n,name,queue,duration,pods,cpu,\n,,\n,a,q,90,2,.5,\n# end\n",
     CLEAN},
    {" \"name\" , queue ,duration,pods,cpu\n\"a\",\xC2\xA0q ,\"90\",2,\"0,5\"\n", CLEAN},
    {"queue,duration\nq,1\nQueue,Duration\nq,2\n", "- q 1s 1|- q 2s 1|"},
    {"name,queue,duration,cpu,example.com/X\n\"x,\"\"y\"\"\",q,1,,2\n",
     "x,\"y\" q 1s 1 example.com/X=2|"},
    {"queue,duration\nq,2d\nq,1d1h30m\n", "- q 48h0m0s 1|- q 25h30m0s 1|"},
    {"queue,duration,user\nq,1,me\n", "- q 1s 1|t.csv:1: warning: column \"user\" is not used"},
    {"name,queue,duration\n\"two\nlines\",q,1\nb,q,soon\nc,q,1\n",
     "two\nlines q 1s 1|c q 1s 1|t.csv:4: error: duration: \"soon\" is not a time such as 90 "
     "(seconds), 1h30m or 1:30:00"},
    {"queue,duration\nq,\"1,500\"\n",
     "t.csv:2: error: duration: in \"1,500\", the comma could mark thousands or decimals; leave it "
     "out, or add a 0 to the decimals"},
    {"queue;duration\nq;1.500\n",
     "t.csv:2: error: duration: in \"1.500\", the point could mark thousands or decimals; leave it "
     "out, or add a 0 to the decimals"},
    {"queue,duration\nq,1,5\n", "t.csv:2: error: has 3 cells, but the header has 2"},
    {"queue,duration\nq\n", "t.csv:2: error: duration: is empty, but every row must be a job"},
    {"queue,duration\nq,1\n\"q,1\nq,1\n", "- q 1s 1|t.csv:3: error: a quote is never closed"},
    {"queue,duration,pods\nq,1,1.5\n",
     "t.csv:2: error: pods: \"1.5\" is not a whole number above 0"},
    {"queue,duration,cpu\nq,1,-1\n", "t.csv:2: error: cpu: \"-1\" is negative"},
    {"\nqueue,duraton,cpu\nq,1,1\n",
     "t.csv:2: error: unknown column \"duraton\"; did you mean duration?"},
    {"queue,duration,GPUs\nq,1,1\n",
     "t.csv:1: error: unknown column \"GPUs\"; did you mean nvidia.com/gpu?"},
    {"queue,duration,Memory (GB)\nq,1,1\n",
     "t.csv:1: error: unknown column \"Memory (GB)\"; did you mean memory?"},
    {"queue,duration,cpu,CPU\n", "t.csv:1: error: column CPU is given twice"},
    {"queue,duration\n", "t.csv: warning: has no rows"},
    {"queue,duration,arrival\nq,1,45717.375\n",
     "- q 1s 1|t.csv:2: warning: arrival: is read as seconds; if these are a spreadsheet's day "
     "numbers, format them as 2025-01-31 14:30:00"},
    {"queue,cpu\nq,1\n", "t.csv:1: error: the column duration is missing"},
    {"cpu,duration,duraton\n1,1,1\n", "t.csv:1: warning: column \"duraton\" is not used"
                                      "t.csv:1: error: the column queue is missing"},
    {"q,1\n", "t.csv:1: error: no row names the columns, as in: queue,arrival,duration,cpu"},
};

START_TEST(a_trace_gives_its_rows_or_the_place_of_its_fault)
{
    ck_assert_str_eq(outcome(cases[_i].text), cases[_i].outcome);
}
END_TEST

static const struct {
    const char *text, *meaning;
} moment_cases[] = {
    {"0", "0s"},
    {"0.25", "250ms"},
    {"1h30m", "1h30m0s"},
    {"26:00:01.5", "26h0m1.5s"},
    {"2-01:00:00", "49h0m0s"},
    {"2025-01-31", "2025-01-31T00:00:00Z"},
    {"2025/01/31 9:30", "2025-01-31T09:30:00Z"},
    {"2025-01-31 14:30:05 UTC", "2025-01-31T14:30:05Z"},
    {"2025-01-31T14:30:05+02:00", "2025-01-31T12:30:05Z"},
    {"1738333805", "2025-01-31T14:30:05Z"},
    {"1738333805000", "\"1738333805000\" is longer than 50 years"},
    {"01/02/2025", "\"01/02/2025\" is not a date such as 2025-01-31 14:30:00"},
    {"2025-02-30", "\"2025-02-30\" is not a date such as 2025-01-31 14:30:00"},
    {"10:30", "\"10:30\" could be hours or minutes; write H:MM:SS"},
    {"-5s", "\"-5s\" is negative"},
};

START_TEST(times_are_read_unless_they_are_ambiguous)
{
    struct moment moment;
    struct error error;
    if (!trace_parse_moment(moment_cases[_i].text, &moment, &error))
        buffer_add(&text, error.message);
    else
        buffer_add(&text, (moment.is_date ? time_format : duration_format)(moment.time).text);
    ck_assert_str_eq(text.data, moment_cases[_i].meaning);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("trace");
    TCase *tests = unit_case(suite, "trace");
    tcase_add_checked_fixture(tests, NULL, tear_down);
    UNIT_ADD_TABLE(tests, a_trace_gives_its_rows_or_the_place_of_its_fault, cases);
    UNIT_ADD_TABLE(tests, times_are_read_unless_they_are_ambiguous, moment_cases);
    return suite;
}
