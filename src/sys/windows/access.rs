//! Gives a rewritten file the access rules of the one that it replaces.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, LocalFree, WIN32_ERROR};
use windows_sys::Win32::Security::Authorization::{GetSecurityInfo, SE_FILE_OBJECT, SetSecurityInfo};
use windows_sys::Win32::Security::{
    ACL, DACL_SECURITY_INFORMATION, GetSecurityDescriptorControl, OWNER_SECURITY_INFORMATION,
    PROTECTED_DACL_SECURITY_INFORMATION, PSECURITY_DESCRIPTOR, PSID, SE_DACL_PROTECTED,
    UNPROTECTED_DACL_SECURITY_INFORMATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, READ_CONTROL, ReOpenFile, WRITE_DAC, WRITE_OWNER,
};

use super::{has_code, owned};

pub(crate) fn copy_access(from: &File, to: &File) -> io::Result<()> {
    match Security::of(from) {
        // This file system has no access rules.
        Err(error) if has_code(&error, ERROR_NOT_SUPPORTED) || has_code(&error, ERROR_INVALID_FUNCTION) => {}
        old => {
            let old = old?;
            // Only an administrator can give a file to another owner, so this may fail.
            _ = reopen(to, WRITE_OWNER).and_then(|to| old.copy_parts(&to, OWNER_SECURITY_INFORMATION));
            // Set them only if they differ: a network share may not allow it.
            if old.rules() != Security::of(to)?.rules() {
                old.copy_rules(to)?;
            }
        }
    }
    to.set_permissions(from.metadata()?.permissions())
}

/// `owner` and `list` point into `descriptor`, or are null.
struct Security {
    descriptor: PSECURITY_DESCRIPTOR,
    owner: PSID,
    list: *mut ACL,
}

impl Security {
    fn of(file: &File) -> io::Result<Self> {
        let (mut descriptor, mut owner, mut list) = (null_mut(), null_mut(), null_mut());
        // SAFETY: the handle is open, and the three pointers outlive the call.
        checked(unsafe {
            GetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                &mut owner,
                null_mut(),
                &mut list,
                null_mut(),
                &mut descriptor,
            )
        })?;
        Ok(Self { descriptor, owner, list })
    }

    /// Whether the file does not inherit its folder's rules.
    fn is_protected(&self) -> bool {
        let (mut control, mut revision) = (0, 0);
        // SAFETY: the descriptor is valid, and both numbers outlive the call.
        unsafe { GetSecurityDescriptorControl(self.descriptor, &mut control, &mut revision) };
        control & SE_DACL_PROTECTED != 0
    }

    fn rules(&self) -> (bool, Option<&[u8]>) {
        // SAFETY: a list is `AclSize` bytes long, and lives as long as its descriptor.
        let bytes = unsafe {
            self.list.as_ref().map(|list| std::slice::from_raw_parts(self.list.cast(), list.AclSize.into()))
        };
        (self.is_protected(), bytes)
    }

    fn copy_rules(&self, to: &File) -> io::Result<()> {
        let inheritance = if self.is_protected() {
            PROTECTED_DACL_SECURITY_INFORMATION
        } else {
            UNPROTECTED_DACL_SECURITY_INFORMATION
        };
        self.copy_parts(&reopen(to, WRITE_DAC)?, DACL_SECURITY_INFORMATION | inheritance)
    }

    fn copy_parts(&self, to: &OwnedHandle, parts: u32) -> io::Result<()> {
        let is_owner = parts == OWNER_SECURITY_INFORMATION;
        let (owner, list) = if is_owner { (self.owner, null_mut()) } else { (null_mut(), self.list) };
        // SAFETY: the handle is open, and the owner and the list outlive the call.
        checked(unsafe {
            SetSecurityInfo(to.as_raw_handle(), SE_FILE_OBJECT, parts, owner, null_mut(), list, null())
        })
    }
}

impl Drop for Security {
    fn drop(&mut self) {
        // SAFETY: `GetSecurityInfo` allocated it for us.
        unsafe { LocalFree(self.descriptor) };
    }
}

fn reopen(file: &File, right: u32) -> io::Result<OwnedHandle> {
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the first handle is open, and the second is new.
    unsafe { owned(ReOpenFile(file.as_raw_handle(), right | READ_CONTROL, sharing, 0)) }
}

fn checked(code: WIN32_ERROR) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code as i32)) }
}
