#include "emu/cli/terminal.h"

#include "support/error.h"
#include "support/text.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char erase_line[] = "\r\033[K";

void terminal_init(struct terminal *terminal, struct watchdog *watchdog)
{
    struct stat out, err;
    bool shared = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
                  out.st_dev == err.st_dev && out.st_ino == err.st_ino;
    *terminal = (struct terminal){.watchdog = watchdog, .shared = shared};
}

static void hide_progress(struct terminal *terminal)
{
    if (terminal->progress_shown) {
        (void)fputs(erase_line, stderr);
        (void)fflush(stderr);
    }
    terminal->progress_shown = false;
}

void terminal_flush_console(struct terminal *terminal)
{
    if (terminal->output_size && terminal->shared) {
        hide_progress(terminal);
        terminal->mid_line = terminal->output[terminal->output_size - 1] != '\n';
    }
    for (size_t sent = 0; sent < terminal->output_size && !terminal->console_error;) {
        /* A pipe that is ready takes PIPE_BUF bytes without blocking. */
        if (!watchdog_wait_for(terminal->watchdog, STDOUT_FILENO, POLLOUT)) {
            terminal->console_error = ETIME;
            break;
        }
        ssize_t size = write(STDOUT_FILENO, terminal->output + sent, terminal->output_size - sent);
        if (size >= 0)
            sent += (size_t)size;
        else if (errno != EINTR && errno != EAGAIN)
            terminal->console_error = errno;
    }
    terminal->output_size = 0;
}

void terminal_write_console(struct terminal *terminal, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        terminal->output[terminal->output_size++] = bytes[i];
        if (terminal->output_size == sizeof terminal->output)
            terminal_flush_console(terminal);
    }
}

int terminal_read(struct terminal *terminal)
{
    while (terminal->input_next == terminal->input_size) {
        terminal_flush_console(terminal);
        hide_progress(terminal);
        if (terminal->input_ended || !watchdog_wait_for(terminal->watchdog, STDIN_FILENO, POLLIN))
            return -1;
        ssize_t size = read(STDIN_FILENO, terminal->input, sizeof terminal->input);
        terminal->input_ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
        terminal->input_size = size < 0 ? 0 : (size_t)size;
        terminal->input_next = 0;
    }
    return terminal->input[terminal->input_next++];
}

void terminal_show_progress(struct terminal *terminal, const char *text)
{
    if (terminal->mid_line)
        return;
    /* A line that wrapped could not be erased. */
    struct winsize window = {0};
    size_t room = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col - 1U : 79;
    char *line = text_printable(text);
    size_t length = strnlen(line, room);
    while (length && (line[length] & 0xC0) == 0x80)
        length--;
    (void)fprintf(stderr, "%s%.*s", erase_line, (int)length, line);
    (void)fflush(stderr);
    free(line);
    terminal->progress_shown = true;
}

void terminal_make_way(struct terminal *terminal)
{
    terminal_flush_console(terminal);
    hide_progress(terminal);
    if (terminal->mid_line)
        (void)fputc('\n', stderr);
    terminal->mid_line = false;
}

void terminal_say(struct terminal *terminal, const char *format, ...)
{
    if (terminal)
        terminal_make_way(terminal);
    char text[4 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fputs("ra8emu: ", stderr);
    text_write_printable(stderr, text);
    (void)fputc('\n', stderr);
    (void)fflush(stderr);
}
