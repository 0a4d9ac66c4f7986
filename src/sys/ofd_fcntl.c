/* SQLite's fcntl, with its record locks turned into open-file-description locks.
 * It is C because the call is variadic, and arm64 macOS passes such arguments on the stack. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <fcntl.h>
#include <stdarg.h>

/* macOS has had them since 10.13, but older SDKs keep the names private. */
#if defined(__APPLE__) && !defined(F_OFD_SETLK)
#define F_OFD_SETLK 90
#define F_OFD_SETLKW 91
#define F_OFD_GETLK 92
#endif

__attribute__((visibility("hidden"))) int session_delete_ofd_fcntl(int fd, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    switch (command) {
    case F_GETLK: command = F_OFD_GETLK; break;
    case F_SETLK: command = F_OFD_SETLK; break;
    case F_SETLKW: command = F_OFD_SETLKW; break;
    default: return fcntl(fd, command, argument);
    }
    /* SQLite leaves it unset, and Linux insists on zero. */
    ((struct flock *)argument)->l_pid = 0;
    return fcntl(fd, command, argument);
}
