/* Loads the library, sends it one request and prints the reply.
 *
 *   cc -Iinclude tests/c/example.c -ldl -o example
 *   ./example target/release/libsession_delete.so '{"op": "info"}'
 */
#include <dlfcn.h>
#include <stdio.h>

#include "session_delete.h"

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s LIBRARY REQUEST\n", argv[0]);
        return 2;
    }

    /* The library stays loaded until the process exits. */
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    __typeof__(session_delete) *call = dlsym(library, "session_delete");
    __typeof__(session_delete_free) *release = dlsym(library, "session_delete_free");
    if (!call || !release) {
        fprintf(stderr, "%s is not the session-delete library\n", argv[1]);
        return 1;
    }

    char *reply = call(argv[2]);
    puts(reply);
    release(reply);
    return 0;
}
