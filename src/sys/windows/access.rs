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
            let _only_an_administrator_can_give_a_file_away = old.copy_owner(to);
            // A share may not let us set rules, and mostly the inherited ones are right already.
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

    /// Whether the folder's rules are shut out.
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
        let (file, parts) = (reopen(to, WRITE_DAC)?, DACL_SECURITY_INFORMATION | inheritance);
        // SAFETY: the handle is open, and the list outlives the call.
        checked(unsafe {
            SetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                parts,
                null_mut(),
                null_mut(),
                self.list,
                null(),
            )
        })
    }

    fn copy_owner(&self, to: &File) -> io::Result<()> {
        let (file, parts) = (reopen(to, WRITE_OWNER)?, OWNER_SECURITY_INFORMATION);
        // SAFETY: the handle is open, and the owner outlives the call.
        checked(unsafe {
            SetSecurityInfo(
                file.as_raw_handle(),
                SE_FILE_OBJECT,
                parts,
                self.owner,
                null_mut(),
                null(),
                null(),
            )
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
