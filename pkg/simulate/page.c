/* The result of a simulation, as one HTML page with its charts in SVG. */
#include <math.h>

#include "playback.h"

#define CHART_HEIGHT 100
#define MOST_JOBS_LISTED 100

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
    "<title>Sluice simulation</title>\n<style>\n"
    ":root{color-scheme:light dark;--use:#2a7ab9;--wait:#d9822b;--line:#8886}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:75rem;margin:2rem auto;padding:0 1rem}\n"
    "h1{margin-bottom:0}h2{font-size:1.1rem;margin:1.8rem 0 .4rem;overflow-wrap:anywhere}\n"
    ".table{overflow:auto;max-height:32rem}table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:.25rem .6rem;border-bottom:1px solid var(--line);text-align:right}\n"
    "th{position:sticky;top:0;background:Canvas}tfoot{font-weight:600}\n"
    "td{font-variant-numeric:tabular-nums}.text td,.text th,tr>:first-child{text-align:left}\n"
    "section{content-visibility:auto;contain-intrinsic-size:auto 14rem}\n"
    ".charts{display:grid;gap:1.2rem;grid-template-columns:repeat(auto-fill,minmax(19rem,1fr))}\n"
    "figure{margin:0}figcaption,.axis{display:flex;justify-content:space-between;gap:1rem}\n"
    "small,.axis{opacity:.75;font-size:.8rem}\n"
    "svg{width:100%;height:7rem;display:block;border:solid var(--line);border-width:0 0 1px 1px}\n"
    ".use{fill:var(--use);opacity:.75}.wait{fill:var(--wait);opacity:.8}\n"
    ".quota{fill:none;stroke:currentColor;stroke-dasharray:5 4;vector-effect:non-scaling-stroke}\n"
    "</style></head><body>\n<h1>Sluice simulation</h1>\n";

/* Every name and message goes through here. */
static void add_text(struct buffer *out, const char *text)
{
    struct buffer printable = {0};
    buffer_add_printable(&printable, text == NULL ? "" : text);
    for (const char *at = buffer_text(&printable); *at != '\0'; at++) {
        if (strchr("<>&\"'", *at) != NULL)
            buffer_format(out, "&#%d;", *at);
        else
            buffer_append(out, at, 1);
    }
    buffer_release(&printable);
}

/* "2h5m", without the zeros that Go's form ends in. */
static struct time_text whole_seconds(int64_t time)
{
    struct time_text result = duration_format((time + SECOND / 2) / SECOND * SECOND);
    static const char *const ends[] = {"h0m0s", "m0s"};
    for (size_t i = 0; i < ARRAY_LENGTH(ends); i++) {
        char *end = strstr(result.text, ends[i]);
        if (end != NULL)
            end[1] = '\0';
    }
    return result;
}

static const char *title_of(const struct account *account)
{
    return *account->name == '\0' ? "(no ClusterQueue)" : account->name;
}

/* A staircase of the slots' means. An area is closed along the axis. */
static void add_path(struct buffer *out, const char *class, const struct gauge *gauge, double top,
                     bool closed)
{
    double slots = (double)gauge->since / (double)gauge_slot_width(gauge), last = -1;
    buffer_format(out, "<path class=%s d=\"M0 ", class);
    for (size_t slot = 0; (double)slot < slots; slot++) {
        double y = round(10 * CHART_HEIGHT * (1 - gauge_mean(gauge, slot) / top)) / 10;
        if (slot == 0)
            buffer_format(out, "%g", y);
        else if (y != last)
            buffer_format(out, "H%zuV%g", slot, y);
        last = y;
    }
    buffer_format(out, "H%g", slots);
    if (closed)
        buffer_format(out, "V%dH0Z", CHART_HEIGHT);
    buffer_add(out, "\"/>");
}

/* nominal is NULL for a chart of waiting jobs. */
static void add_chart(struct buffer *out, const char *title, const struct gauge *gauge,
                      const struct gauge *nominal)
{
    quantity top = MAX_OF(gauge->peak, nominal == NULL ? QUANTITY_ONE : MAX_OF(nominal->peak, 1));
    buffer_add(out, "<figure><figcaption><span>");
    add_text(out, title);
    buffer_format(out, "</span><small>peak %s", quantity_format(gauge->peak, title).text);
    if (nominal != NULL)
        buffer_format(out, ", quota %s", quantity_format(nominal->value, title).text);
    buffer_format(out,
                  "</small></figcaption><svg role=img preserveAspectRatio=none "
                  "viewBox=\"0 -4 %g %d\" aria-label=\"",
                  (double)gauge->since / (double)gauge_slot_width(gauge), CHART_HEIGHT + 4);
    add_text(out, title);
    buffer_add(out, " over time\">");
    add_path(out, nominal == NULL ? "wait" : "use", gauge, quantity_to_double(top), true);
    if (nominal != NULL)
        add_path(out, "quota", nominal, quantity_to_double(top), false);
    buffer_format(out,
                  "</svg><div class=axis><span>0s</span><span>%s</span><span>%s</span></div>"
                  "</figure>\n",
                  whole_seconds(gauge->since / 2).text, whole_seconds(gauge->since).text);
}

static void add_section(struct buffer *out, const struct account *account, const char *title,
                        size_t number)
{
    buffer_format(out, "<section id=q%zu><h2>", number);
    add_text(out, title);
    buffer_add(out, "</h2><div class=charts>\n");
    add_chart(out, "waiting jobs", &account->waiting, NULL);
    VECTOR_FOR_EACH (const struct meter, meter, &account->meters) {
        if (meter->flavor == NULL)
            add_chart(out, meter->resource, &meter->used, &meter->nominal);
    }
    buffer_add(out, "</div></section>\n");
}

static void add_row(struct buffer *out, const struct playback *playback,
                    const struct account *account, const char *title, size_t number)
{
    struct account_summary summary = account_summarize(playback, account);
    buffer_format(out, "<tr><td><a href=#q%zu>", number);
    add_text(out, title);
    buffer_format(out, "</a><td>%zu<td>%zu<td>%s<td>%s<td>%s<td>%zu<td>", account->jobs.count,
                  summary.counts[PLAYER_FINISHED], whole_seconds(summary.mean_wait).text,
                  whole_seconds(summary.p95_wait).text, whole_seconds(summary.longest_wait).text,
                  summary.preemptions);
    const char *separator = "";
    VECTOR_FOR_EACH (const struct meter, meter, &account->meters) {
        if (meter->flavor != NULL || meter_utilisation(meter) < 0)
            continue;
        buffer_add(out, separator);
        add_text(out, meter->resource);
        buffer_format(out, " %.0f%%", 100 * meter_utilisation(meter));
        separator = ", ";
    }
    buffer_add(out, "\n");
}

static void add_unfinished(struct buffer *out, const struct json *jobs)
{
    static const char *const fields[] = {"namespace", "name", "clusterQueue", "state", "reason"};
    if (json_count(jobs) == 0)
        return;
    buffer_format(out,
                  "<h2>Jobs that did not finish (%zu)</h2><div class=\"table text\">"
                  "<table id=unfinished><thead><tr><th>Namespace<th>Job<th>ClusterQueue<th>State"
                  "<th>Reason<tbody>\n",
                  json_count(jobs));
    size_t listed = 0;
    for (const struct json *job = jobs->first; job != NULL && listed++ < MOST_JOBS_LISTED;
         job = job->next) {
        buffer_add(out, "<tr>");
        for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
            buffer_add(out, "<td>");
            add_text(out, json_text(json_get(job, fields[i])));
        }
    }
    buffer_add(out, "</table></div>\n");
    if (json_count(jobs) > MOST_JOBS_LISTED)
        buffer_format(out, "<p>The first %d are listed.</p>\n", MOST_JOBS_LISTED);
}

void playback_render_page(struct playback *playback, struct buffer *out)
{
    struct arena arena = {0};
    const struct json *report = playback_report(playback, &arena, false);
    struct vector accounts = accounts_close(playback);
    buffer_add(out, head);
    buffer_format(out,
                  "<p>%zu jobs over %s. The charts show means over %s. The dashed line is the "
                  "nominal quota; use above it is borrowed.</p>\n",
                  playback->total.jobs.count, whole_seconds(playback->last_event).text,
                  duration_format(gauge_slot_width(&playback->total.waiting)).text);
    buffer_add(out, "<div class=table><table id=queues><thead><tr><th>ClusterQueue<th>Jobs"
                    "<th>Finished<th>Mean wait<th>p95 wait<th>Longest wait<th>Preemptions"
                    "<th>Utilisation<tbody>\n");
    for (size_t i = 0; i < accounts.count; i++)
        add_row(out, playback, accounts.items[i], title_of(accounts.items[i]), i + 1);
    buffer_add(out, "<tfoot>");
    add_row(out, playback, &playback->total, "All queues", 0);
    buffer_add(out, "</table></div>\n");
    add_unfinished(out, json_get(report, "jobs"));
    if (playback->last_event > 0) {
        add_section(out, &playback->total, "All queues", 0);
        for (size_t i = 0; i < accounts.count; i++)
            add_section(out, accounts.items[i], title_of(accounts.items[i]), i + 1);
    }
    buffer_add(out, "</body></html>\n");
    vector_release(&accounts);
    arena_release(&arena);
}
