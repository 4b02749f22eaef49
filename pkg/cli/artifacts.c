/* kubectl sluice artifacts. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "output.h"
#include "runner_job.h"
#include "sluice/store/files.h"

#define MAX_OFFSET (INT64_C(1) << 60)

struct artifact {
    const char *name, *sha256;
    int64_t offset, size;
    bool executable;
};

/* Cuts one stream of bytes into the files that follow each other in it. */
struct download {
    struct cli *cli;
    int folder;
    const struct artifact *next, *end;
    int file; /* of next, or -1 */
    int64_t written;
    struct sha256_ctx digest;
    bool failed;
    struct error error;
};

static void on_index_bytes(void *context, const char *bytes, size_t length)
{
    struct buffer *text = context;
    if (text->length <= JSON_MAX_BYTES)
        buffer_append(text, bytes, length);
}

static const struct json *fetch_index(struct cli *cli, const struct json *job)
{
    const char *name = json_text(json_at(job, "metadata.name"));
    struct buffer text = {0};
    struct error error;
    const struct json *index = NULL;
    struct reply reply = runner_job_fetch(
        cli, (struct runner_fetch){
                 .job = job, .part = "artifacts", .bytes = on_index_bytes, .context = &text});
    if (!kube_succeeded(&reply))
        cli_fail_reply(cli, &reply, "cannot list the artifacts of runnerjob/%s", name);
    else if ((index = json_parse(&cli->arena, buffer_text(&text), text.length, &error)) == NULL)
        cli_fail(cli, CLI_FAILED, "the list of artifacts of runnerjob/%s is damaged: %s", name,
                 error.message);
    buffer_release(&text);
    return index;
}

/* path names the file, or a folder that it is in. */
static bool is_under(const char *name, const char *path)
{
    size_t length = strlen(path);
    length -= length > 0 && path[length - 1] == '/';
    return name != NULL && strncmp(name, path, length) == 0 &&
           (name[length] == '\0' || name[length] == '/');
}

static struct json *choose(struct cli *cli, const struct json *index)
{
    struct json *chosen = json_new(&cli->arena, JSON_ARRAY);
    bool *found = ARENA_NEW(&cli->arena, bool, cli->arguments.count);
    JSON_FOR_EACH (entry, json_get(index, "artifacts")) {
        bool wanted = cli->arguments.count == 1;
        for (size_t i = 1; i < cli->arguments.count; i++) {
            if (is_under(json_text(json_get(entry, "name")), vector_at(&cli->arguments, i)))
                wanted = found[i] = true;
        }
        if (wanted)
            json_put(chosen, NULL, entry);
    }
    for (size_t i = 1; i < cli->arguments.count; i++) {
        if (!found[i]) {
            cli_fail(cli, CLI_NOT_FOUND, "the job has no artifact %s",
                     (const char *)vector_at(&cli->arguments, i));
            return NULL;
        }
    }
    return chosen;
}

static const struct artifact *decode(struct cli *cli, const struct json *entries)
{
    struct artifact *artifacts = ARENA_NEW(&cli->arena, struct artifact, json_count(entries));
    struct artifact *artifact = artifacts;
    JSON_FOR_EACH (entry, entries) {
        struct error error = {"it lacks a name, a place or a digest"};
        *artifact =
            (struct artifact){.name = json_text(json_get(entry, "name")),
                              .sha256 = json_text(json_get(entry, "sha256")),
                              .offset = json_int(json_get(entry, "offset"), -1),
                              .size = json_int(json_get(entry, "size"), -1),
                              .executable = json_bool(json_get(entry, "executable"), false)};
        if (artifact->name == NULL || artifact->sha256 == NULL ||
            (uint64_t)artifact->offset > MAX_OFFSET || (uint64_t)artifact->size > MAX_OFFSET ||
            !artifact_name_check(artifact->name, &error)) {
            cli_fail(cli, CLI_FAILED, "the artifact %s is refused: %s",
                     artifact->name != NULL ? artifact->name : "", error.message);
            return NULL;
        }
        artifact++;
    }
    return artifacts;
}

static bool open_next(struct download *download)
{
    download->file =
        artifact_open(download->folder, download->next->name, O_WRONLY | O_CREAT | O_TRUNC,
                      download->next->executable ? 0777 : 0666, &download->error);
    download->written = 0;
    sha256_init(&download->digest);
    return download->file >= 0;
}

static bool close_whole(struct download *download)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    char hex[2 * sizeof digest + 1];
    sha256_digest(&download->digest, sizeof digest, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    if (!text_equal(hex, download->next->sha256))
        return error_set(&download->error, "it differs from its SHA-256, so the store is damaged");
    int file = download->file;
    download->file = -1;
    if (close(file) != 0)
        return error_set(&download->error, "%s", strerror(errno));
    download->next++;
    return true;
}

static bool take_bytes(struct download *download, const char *bytes, size_t length)
{
    while (download->next < download->end) {
        if (download->file < 0 && !open_next(download))
            return false;
        size_t count = (size_t)MIN_OF((int64_t)length, download->next->size - download->written);
        if (!file_write_at(download->file, download->written, bytes, count))
            return error_set(&download->error, "%s", strerror(errno));
        sha256_update(&download->digest, count, (const uint8_t *)bytes);
        download->written += (int64_t)count;
        bytes += count, length -= count;
        cli_progress(download->cli, "%s: %" PRId64 " of %" PRId64 " bytes", download->next->name,
                     download->written, download->next->size);
        if (download->written < download->next->size)
            break;
        if (!close_whole(download))
            return false;
    }
    return true;
}

static void on_bytes(void *context, const char *bytes, size_t length)
{
    struct download *download = context;
    download->failed = download->failed || !take_bytes(download, bytes, length);
}

/* Saves the artifacts from next to end, which lie side by side in the store. */
static bool save_run(struct download *download, const struct json *job)
{
    int64_t offset = download->next->offset;
    int64_t length = download->end[-1].offset + download->end[-1].size - offset;
    struct reply reply = {.status = 200};
    if (length == 0)
        on_bytes(download, "", 0);
    else
        reply = runner_job_fetch(download->cli, (struct runner_fetch){.job = job,
                                                                      .part = "artifact-bytes",
                                                                      .offset = offset,
                                                                      .length = length,
                                                                      .bytes = on_bytes,
                                                                      .context = download});
    if (download->next == download->end)
        return true;
    const char *name = download->next->name;
    if (download->file >= 0) {
        close(download->file);
        unlinkat(download->folder, name, 0);
    }
    if (!download->failed && !kube_succeeded(&reply))
        cli_fail_reply(download->cli, &reply, "cannot fetch %s", name);
    else
        cli_fail(download->cli, CLI_FAILED, "cannot save %s: %s", name,
                 download->failed ? download->error.message : "the store has only part of it");
    return false;
}

static int open_destination(struct cli *cli, const char *destination)
{
    char *path = arena_format(&cli->arena, "%s/", destination);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    int folder = open(destination, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        cli_fail(cli, CLI_FAILED, "cannot make the folder %s: %s", destination, strerror(errno));
    return folder;
}

static bool save(struct cli *cli, const struct json *job, const struct artifact *artifacts,
                 size_t count)
{
    struct download download = {.cli = cli,
                                .folder = open_destination(cli, cli_flag(cli, "to")),
                                .next = artifacts,
                                .file = -1};
    if (download.folder < 0)
        return false;
    bool ok = true;
    while (ok && download.next < artifacts + count) {
        const struct artifact *last = download.next;
        while (last + 1 < artifacts + count && last[1].offset == last->offset + last->size)
            last++;
        download.end = last + 1;
        ok = save_run(&download, job);
    }
    close(download.folder);
    return ok;
}

static void print(struct cli *cli, const struct artifact *artifacts, size_t count)
{
    struct cli_table *table = cli_table_new(cli, "NAME\tBYTES\t+SHA256");
    for (size_t i = 0; i < count; i++) {
        cli_cell_text(table, artifacts[i].name);
        cli_cell(table, CLI_PLAIN, "%" PRId64, artifacts[i].size);
        cli_cell_text(table, artifacts[i].sha256);
    }
    cli_table_print(table);
}

static int run(struct cli *cli)
{
    const struct json *job = runner_job_get(cli, vector_at(&cli->arguments, 0));
    const struct json *index = job != NULL ? fetch_index(cli, job) : NULL;
    const struct json *chosen = index != NULL ? choose(cli, index) : NULL;
    const struct artifact *artifacts = chosen != NULL ? decode(cli, chosen) : NULL;
    size_t count = json_count(chosen);
    if (artifacts == NULL || (cli_flag(cli, "to") != NULL && !save(cli, job, artifacts, count)))
        return cli->failure;
    if (!cli_print_document(cli, chosen)) {
        if (count > 0)
            print(cli, artifacts, count);
        else
            cli_note(cli, "The job has no artifacts.");
    }
    return runner_job_note_output(cli, job) ? CLI_OK : CLI_FINDINGS;
}

const struct cli_command cli_artifacts_command = {
    .name = "artifacts",
    .summary = "List or download the artifacts of a RunnerJob",
    .usage = "NAME [PATH...]",
    .description =
        "A PATH picks one artifact, or a folder of them. A download replaces files of the same\n"
        "name, follows no symbolic link, and checks each file's SHA-256. The exit code is 3\n"
        "if only some of the job's output could be stored.",
    .examples = "kubectl sluice artifacts -n ci test-x7k2p\n"
                "kubectl sluice artifacts -n ci test-x7k2p out/report.xml --to .",
    .flags = (const struct cli_flag[]){{"to", 0, "DIR", "Download into this folder", NULL}, {0}},
    .shared = CLI_CLUSTER | CLI_NAMESPACE | CLI_MANAGER | CLI_OUTPUT,
    .min_arguments = 1,
    .max_arguments = CLI_ANY_NUMBER,
    .complete = runner_job_complete,
    .run = run,
};
