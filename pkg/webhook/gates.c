/* The rules for the annotation with which other controllers hold back a job's admission. */
#include "verdict.h"

#define PATH ANNOTATION_PATH(ANNOTATION_GATED_BY)
/* Kubernetes' limit for the name of a Job's controller, which a gate's name follows. */
#define GATE_MAX_LENGTH 63
#define GATES_MAX 256

/* The names between the commas, without the spaces around them. Stops one past GATES_MAX. */
static struct vector split_gates(struct arena *arena, const char *list)
{
    struct vector gates = {0};
    for (char *rest = arena_text(arena, list); rest != NULL && gates.count <= GATES_MAX;) {
        char *gate = strsep(&rest, ",");
        gate += strspn(gate, " ");
        for (size_t length = strlen(gate); length > 0 && gate[length - 1] == ' '; length--)
            gate[length - 1] = '\0';
        vector_push(&gates, gate);
    }
    return gates;
}

static size_t count_of(const struct vector *gates, const char *gate)
{
    size_t count = 0;
    VECTOR_FOR_EACH (char, other, gates)
        count += text_equal(other, gate);
    return count;
}

static bool gate_is_valid(struct arena *arena, const char *gate)
{
    static const char path_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                          "0123456789/-._~%!$&'()*+;=:";
    const char *slash = strchr(gate, '/');
    return slash != NULL && slash[1] != '\0' && strlen(gate) <= GATE_MAX_LENGTH &&
           slash[strspn(slash, path_characters)] == '\0' &&
           name_is_valid(arena_bytes(arena, gate, (size_t)(slash - gate)));
}

void verdict_lint_gates(struct verdict *verdict, const char *list, struct vector *faults)
{
    struct vector gates = split_gates(verdict->arena, list), seen = {0};
    if (gates.count > GATES_MAX)
        verdict_note(verdict, faults, PATH ": has over %d gates", GATES_MAX);
    VECTOR_FOR_EACH (char, gate, &gates) {
        if (!gate_is_valid(verdict->arena, gate))
            verdict_note(verdict, faults,
                         PATH
                         ": \"%s\" is not a name like example.com/gate, of at most %d characters",
                         gate, GATE_MAX_LENGTH);
        else if (count_of(&seen, gate) == 1)
            verdict_note(verdict, faults, PATH ": %s is listed twice", gate);
        vector_push(&seen, gate);
    }
    vector_release(&gates);
    vector_release(&seen);
}

void verdict_guard_gates(struct verdict *verdict, const char *before, const char *after)
{
    struct vector old = split_gates(verdict->arena, before),
                  new = split_gates(verdict->arena, after);
    VECTOR_FOR_EACH (char, gate, &new) {
        if (count_of(&old, gate) == 0)
            verdict_refuse(verdict, PATH ": %s cannot be added after creation", gate);
    }
    vector_release(&old);
    vector_release(&new);
}
