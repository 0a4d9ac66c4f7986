/* Built with the header of 0.1.0. It exits with the line of the first reply that is not as it was then. */
#include <stdio.h>
#include <string.h>

#include "session_delete.h"

static int replies(const char *request, const char *expected) {
    char *reply = session_delete(request);
    int is_expected = strstr(reply, expected) != NULL;
    if (!is_expected) fprintf(stderr, "no %s in %s\n", expected, reply);
    session_delete_free(reply);
    return is_expected;
}

#define EXPECT(request, expected) if (!replies(request, expected)) return __LINE__

/* The home of OpenClaw, the temp folder, and a conversation to delete. */
int main(int argc, char **argv) {
    char list[4096], delete[4096];
    const char *format = "{\"op\": \"%s\", \"host\": \"openclaw\", \"root\": \"%s\", \"tempDir\": \"%s\"%s%s%s}";
    if (argc != 4) return __LINE__;
    snprintf(list, sizeof list, format, "list", argv[1], argv[2], "", "", "");
    snprintf(delete, sizeof delete, format, "delete", argv[1], argv[2], ", \"sessions\": [\"", argv[3], "\"]");

    EXPECT(NULL, "\"reason\":\"invalid-request\"");
    EXPECT(list, argv[3]);
    EXPECT(delete, "{\"ok\":true");
    EXPECT(delete, "\"reason\":\"unknown\"");
    session_delete_free(NULL);
    return 0;
}
