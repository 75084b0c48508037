#include "support/output.h"

#include "support/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_DRAFT_NAMES = 1000 };

static bool refuse(struct error *error, const char *path, int cause)
{
    return error_set(error, "cannot write %s: %s", strcmp(path, "-") == 0 ? "standard output" : path,
                     strerror(cause ? cause : EIO));
}

/* The descriptor that a path stands for, or -1. Opening it anew would truncate a redirected file. */
static int named_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    const char folder[] = "/dev/fd/";
    if (strncmp(path, folder, strlen(folder)) != 0)
        return -1;
    char *end = NULL;
    long number = strtol(path + strlen(folder), &end, 10);
    return *end || end == path + strlen(folder) || number > INT_MAX ? -1 : (int)number;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *target = alloc_text(path);
    char link[PATH_MAX];
    ssize_t size = 0;
    for (int i = 0; i < MAX_LINKS && (size = readlink(target, link, sizeof link)) > 0; i++) {
        char *next =
            alloc_printf("%.*s%.*s", link[0] == '/' ? 0 : folder_length(target), target, (int)size, link);
        free(target);
        target = next;
    }
    return target;
}

/* Decides how `path` is to be written. Returns 0 or an errno value. */
static int plan(struct output *output, const char *path)
{
    *output = (struct output){.name = alloc_text(path)};
    int descriptor = named_descriptor(path);
    if (descriptor >= 0) {
        output->in_place = true;
        int flags = fcntl(descriptor, F_GETFL);
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    }
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return EISDIR;
        if (access(path, W_OK) != 0)
            return errno;
        output->in_place = !S_ISREG(status.st_mode);
    } else if (errno != ENOENT || !*path) {
        return errno;
    }
    if (!output->in_place)
        output->target = follow_links(path);
    return 0;
}

/* Returns a descriptor, or -1 with errno set. */
static int create_draft(struct output *output)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = output->in_place ? alloc_printf("%s/", temporary && *temporary ? temporary : "/tmp")
                                    : alloc_printf("%.*s", folder_length(output->target), output->target);
    struct stat old;
    bool replaces = !output->in_place && stat(output->target, &old) == 0;
    int descriptor = -1;
    errno = EEXIST;
    for (int i = 0; descriptor < 0 && errno == EEXIST && i < MAX_DRAFT_NAMES; i++) {
        char *draft = alloc_printf("%s.ra8-draft-%ld-%d", folder, (long)getpid(), i);
        descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, output->in_place ? 0600 : 0666);
        if (descriptor >= 0)
            output->draft = draft;
        else
            free(draft);
    }
    free(folder);
    if (descriptor >= 0 && replaces)
        (void)fchmod(descriptor, (old.st_mode & 0777) | S_IWUSR);
    return descriptor;
}

static FILE *as_stream(int descriptor)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

static FILE *open_in_place(const char *path)
{
    int descriptor = named_descriptor(path);
    if (descriptor == STDOUT_FILENO)
        (void)fflush(stdout);
    return as_stream(descriptor >= 0 ? dup(descriptor) : open(path, O_WRONLY | O_CLOEXEC));
}

/* Returns 0 or an errno value. */
static int close_stream(FILE *file)
{
    bool failed_earlier = ferror(file);
    int earlier_cause = errno ? errno : EIO;
    if (fclose(file) != 0)
        return errno;
    return failed_earlier ? earlier_cause : 0;
}

static int copy_draft(const struct output *output)
{
    FILE *from = fopen(output->draft, "rbe");
    if (!from)
        return errno;
    FILE *to = open_in_place(output->name);
    int cause = errno;
    if (to) {
        char chunk[1 << 14];
        size_t size = 0;
        while ((size = fread(chunk, 1, sizeof chunk, from)) > 0 && fwrite(chunk, 1, size, to) == size)
            continue;
        cause = close_stream(to);
    }
    int read_cause = close_stream(from);
    return cause ? cause : read_cause;
}

static bool give_up(struct output *output, int cause, struct error *error)
{
    refuse(error, output->name, cause);
    output_abandon(output);
    return false;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    int cause = plan(output, path);
    if (cause)
        return give_up(output, cause, error);
    output->file = output->in_place ? open_in_place(path) : as_stream(create_draft(output));
    return output->file || give_up(output, errno, error);
}

bool output_open_draft(struct output *output, const char *path, struct error *error)
{
    int cause = plan(output, path);
    if (cause)
        return give_up(output, cause, error);
    int descriptor = create_draft(output);
    return (descriptor >= 0 && close(descriptor) == 0) || give_up(output, errno, error);
}

bool output_check(const char *path, struct error *error)
{
    struct output output;
    int cause = plan(&output, path);
    /* A pipe is left unopened: its reader would take the close for the end. */
    if (!cause && !output.in_place) {
        int descriptor = create_draft(&output);
        if (descriptor < 0 || close(descriptor) != 0)
            cause = errno;
    }
    output_abandon(&output);
    return !cause || refuse(error, path, cause);
}

bool output_commit(struct output *output, struct error *error)
{
    int cause = output->file ? close_stream(output->file) : 0;
    output->file = NULL;
    if (!cause && output->draft && output->in_place) {
        cause = copy_draft(output);
    } else if (!cause && output->draft) {
        if (rename(output->draft, output->target) != 0)
            return give_up(output, errno, error);
        free(output->draft);
        output->draft = NULL;
    }
    if (cause)
        return give_up(output, cause, error);
    output_abandon(output);
    return true;
}

void output_abandon(struct output *output)
{
    if (output->file)
        (void)fclose(output->file);
    if (output->draft)
        (void)unlink(output->draft);
    free(output->draft);
    free(output->name);
    free(output->target);
    *output = (struct output){0};
}
