/* Generated from src/ffi.rs by cbindgen. To refresh: UPDATE_GENERATED=1 cargo test */

#ifndef SESSION_DELETE_H
#define SESSION_DELETE_H

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Runs one request and returns its reply. Both are NUL-terminated UTF-8 JSON.
 *
 * The reply is never NULL. It is the caller's: release it with `session_delete_free`, not `free`.
 * NULL, bad UTF-8 or bad JSON gives a reply whose reason is "invalid-request".
 *
 * The call blocks until the work is done. Any number of threads and processes may call at once.
 *
 * # Safety
 *
 * `json_in` is NULL, or a string that stays unchanged until the call returns. It is not kept.
 */
char *session_delete(const char *json_in);

/**
 * Releases a reply, on any thread. NULL is fine.
 *
 * # Safety
 *
 * `json_out` is NULL, or a reply of `session_delete` that was neither changed nor released before.
 */
void session_delete_free(char *json_out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SESSION_DELETE_H */
