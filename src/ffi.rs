//! The C ABI. The comments on the two exports are the header's.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};

/// Runs one request and returns its reply. Both are NUL-terminated UTF-8 JSON.
///
/// The reply is never NULL. It is the caller's: release it with `session_delete_free`, not `free`.
/// NULL, bad UTF-8 or bad JSON gives a reply whose reason is "invalid-request".
///
/// The call blocks until the work is done. Any number of threads and processes may call at once.
///
/// # Safety
///
/// `json_in` is NULL, or a string that stays unchanged until the call returns. It is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn session_delete(json_in: *const c_char) -> *mut c_char {
    // SAFETY: the caller promises a valid string.
    let request = if json_in.is_null() { c"null" } else { unsafe { CStr::from_ptr(json_in) } };
    let reply = crate::call_beside_other_sqlite(request.to_bytes());
    // JSON escapes NUL, so the default is never used.
    CString::new(reply).unwrap_or_default().into_raw()
}

/// Releases a reply, on any thread. NULL is fine.
///
/// # Safety
///
/// `json_out` is NULL, or a reply of `session_delete` that was neither changed nor released before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn session_delete_free(json_out: *mut c_char) {
    if !json_out.is_null() {
        // SAFETY: it came from `CString::into_raw` above.
        drop(unsafe { CString::from_raw(json_out) });
    }
}
