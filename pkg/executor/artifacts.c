/* Sends a job's artifacts in the order of their names, one piece at a time. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "matches.h"
#include "sluice/store/files.h"
#include "state.h"

struct shipment {
    int folder;
    struct matches matches;
    struct vector notes;
    size_t next_name, next_note;
    int file;
    uint64_t rest; /* of the file */
    uint64_t room;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

struct shipment *shipment_new(const struct job *job, uint64_t max_bytes)
{
    struct shipment *shipment = ALLOC(struct shipment);
    struct matches *matches = &shipment->matches;
    shipment->folder = job->working_directory;
    shipment->file = -1;
    shipment->room = max_bytes != 0 ? max_bytes : UINT64_MAX;
    VECTOR_FOR_EACH (const char, glob, &job->globs) {
        if (!matches_add(matches, shipment->folder, glob) && !matches->overflowed)
            vector_push(&shipment->notes,
                        arena_format(&matches->arena, "no file matches %s", glob));
    }
    if (matches->overflowed)
        vector_push(&shipment->notes,
                    arena_format(&matches->arena,
                                 "the search ended at its limit of %d artifacts, or of a million "
                                 "names looked at",
                                 ARTIFACT_MAX_COUNT));
    vector_sort(&matches->names, compare_names);
    return shipment;
}

static void close_file(struct shipment *shipment)
{
    if (shipment->file >= 0)
        close(shipment->file);
    shipment->file = -1;
}

static bool open_file(struct shipment *shipment, Sluice__V1__ArtifactPiece *piece, char *name,
                      struct error *error)
{
    struct stat status;
    close_file(shipment);
    shipment->file = artifact_open(shipment->folder, name, O_RDONLY, 0, error);
    if (shipment->file < 0)
        return false;
    if (fstat(shipment->file, &status) != 0 || (uint64_t)status.st_size > shipment->room)
        return error_set(error, "it would pass the limit on the size of a job's artifacts");
    shipment->rest = (uint64_t)status.st_size;
    shipment->room -= shipment->rest;
    piece->name = name;
    piece->executable = (status.st_mode & S_IXUSR) != 0;
    return true;
}

static void send_note(struct grpc_call *call, const char *text)
{
    Sluice__V1__ArtifactPiece piece = SLUICE__V1__ARTIFACT_PIECE__INIT;
    struct buffer note = {0};
    buffer_add_printable(&note, text);
    piece.note = note.data;
    grpc_send(call, &piece.base);
    buffer_release(&note);
}

bool shipment_advance(struct shipment *shipment, struct grpc_call *call)
{
    Sluice__V1__ArtifactPiece piece = SLUICE__V1__ARTIFACT_PIECE__INIT;
    struct error error;
    if (shipment->next_note < shipment->notes.count) {
        send_note(call, vector_at(&shipment->notes, shipment->next_note++));
        return true;
    }
    if (shipment->rest == 0) {
        char *name = vector_at(&shipment->matches.names, shipment->next_name++);
        if (name == NULL) {
            grpc_finish(call, GRPC_OK, "");
            return false;
        }
        if (!open_file(shipment, &piece, name, &error)) {
            error_prefix(&error, "%.200s is left out: ", name);
            send_note(call, error.message);
            return true;
        }
    }
    uint8_t bytes[PIECE_BYTES];
    ssize_t count = read(shipment->file, bytes, (size_t)MIN_OF(sizeof bytes, shipment->rest));
    if (count < 0 || (count == 0 && shipment->rest > 0)) {
        error_set(&error, "cannot read %s: %s",
                  (const char *)vector_at(&shipment->matches.names, shipment->next_name - 1),
                  count < 0 ? strerror(errno) : "it has shrunk");
        grpc_finish(call, GRPC_INTERNAL, error.message);
        return false;
    }
    shipment->rest -= (uint64_t)count;
    piece.data = (ProtobufCBinaryData){(size_t)count, bytes};
    grpc_send(call, &piece.base);
    return true;
}

void shipment_free(struct shipment *shipment)
{
    if (shipment == NULL)
        return;
    close_file(shipment);
    vector_release(&shipment->notes);
    matches_release(&shipment->matches);
    free(shipment);
}
