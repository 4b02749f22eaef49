/* Delta debugging over the lines of a story's script. */
#include "shrink.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "story.h"
#include "tree.h"

struct shrinker {
    const struct simulation_setting *setting;
    struct error *verdict; /* shared with each child */
    struct error sort;
    struct buffer head;
    struct vector steps; /* lines */
};

void shrink_watch_for_hang(void)
{
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = SHRINK_HANG_SECONDS},
                    NULL);
}

void shrink_sort_of(const char *message, struct error *sort)
{
    struct buffer words = {0};
    for (const char *word = message; *word != '\0' && *word != '{';) {
        size_t length = strcspn(word, " ");
        if (strcspn(word, "0123456789/") >= length)
            buffer_append(&words, word, length + (word[length] == ' '));
        if (length > 0 && word[length - 1] == ';')
            break;
        word += length + (word[length] == ' ');
    }
    error_set(sort, "%s", buffer_text(&words));
    buffer_release(&words);
}

/* Returns true in the child, which must call _exit, and false in the parent once that has ended. */
static bool in_child(struct shrinker *shrinker, bool quietly)
{
    shrinker->verdict->message[0] = '\0';
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        if (quietly)
            (void)dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        shrink_watch_for_hang();
        return true;
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        abort();
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM)
        error_set(shrinker->verdict, "the core does not return");
    else if (status != 0)
        error_set(shrinker->verdict, "the process crashed");
    return false;
}

static void write_scenario(const struct shrinker *shrinker, size_t cut_from, size_t cut_to,
                           struct buffer *out)
{
    buffer_add(out, shrinker->head.data);
    for (size_t i = 0; i < shrinker->steps.count; i++)
        if (i < cut_from || i >= cut_to)
            buffer_add(out, shrinker->steps.items[i]);
}

static bool fails_without(struct shrinker *shrinker, size_t from, size_t to)
{
    if (in_child(shrinker, true)) {
        struct buffer text = {0};
        struct arena arena = {0};
        struct error error;
        const struct json *step;
        write_scenario(shrinker, from, to, &text);
        if (!simulation_replay(shrinker->setting, tree_yaml(&arena, "%s", text.data), 0, &step,
                               &error))
            *shrinker->verdict = error;
        _exit(EXIT_SUCCESS);
    }
    struct error sort;
    shrink_sort_of(shrinker->verdict->message, &sort);
    return text_equal(sort.message, shrinker->sort.message);
}

static bool cut_runs(struct shrinker *shrinker, size_t length, struct error *error)
{
    bool cut = false;
    for (size_t to = shrinker->steps.count; to > 0;) {
        size_t from = to - MIN_OF(length, to);
        if (fails_without(shrinker, from, to)) {
            *error = *shrinker->verdict;
            cut = true;
            for (size_t i = to; i-- > from;) {
                free(shrinker->steps.items[i]);
                vector_remove_at(&shrinker->steps, i);
            }
        }
        to = from;
    }
    return cut;
}

static void record(struct shrinker *shrinker, uint64_t seed)
{
    FILE *script = tmpfile();
    assert(script != NULL);
    if (in_child(shrinker, false)) {
        struct error error;
        if (!story_play(shrinker->setting, seed, script, &error))
            *shrinker->verdict = error;
        _exit(EXIT_SUCCESS);
    }
    (void)fseek(script, 0, SEEK_SET);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, script) > 0;) {
        if (text_has_prefix(line, "- "))
            vector_push(&shrinker->steps, text_copy(line));
        else
            buffer_add(&shrinker->head, line);
    }
    free(line);
    (void)fclose(script);
}

bool shrink_seed(const struct simulation_setting *setting, uint64_t seed, struct buffer *scenario,
                 struct error *error)
{
    struct shrinker shrinker = {.setting = setting,
                                .verdict = mmap(NULL, sizeof(struct error), PROT_READ | PROT_WRITE,
                                                MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    assert(shrinker.verdict != MAP_FAILED);
    record(&shrinker, seed);
    *error = *shrinker.verdict;
    bool failed = error->message[0] != '\0';
    shrink_sort_of(error->message, &shrinker.sort);
    /* Each try of a hang would take as long. */
    for (bool cut = failed && strstr(error->message, "not return") == NULL; cut;) {
        for (size_t length = shrinker.steps.count / 4; length > 1; length /= 2)
            cut_runs(&shrinker, length, error);
        cut = cut_runs(&shrinker, 1, error);
    }
    if (failed)
        write_scenario(&shrinker, 0, 0, scenario);
    VECTOR_FOR_EACH (char, line, &shrinker.steps)
        free(line);
    vector_release(&shrinker.steps);
    buffer_release(&shrinker.head);
    (void)munmap(shrinker.verdict, sizeof(struct error));
    return failed;
}
