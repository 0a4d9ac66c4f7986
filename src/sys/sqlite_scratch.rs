//! Gives SQLite temporary files that nobody else can open, and that the system removes when our process ends.
//!
//! SQLite's own would go to a folder that can only be set for the whole process, which is our caller's.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

use super::buffered_file::BufferedFile;

const NAME: &CStr = c"session-delete";

thread_local! {
    static FOLDER: RefCell<Option<PathBuf>> = const { RefCell::new(None) };
}

/// While it lives, this thread's connections that were opened with [`Scratch::MODE`] keep their temporary files in
/// one folder. If none can be made or written there, SQLite reports a full disk.
pub(crate) struct Scratch(PhantomData<*const ()>);

impl Scratch {
    /// The query of a database's URI.
    pub(crate) const MODE: &str = "mode=rw&vfs=session-delete";

    pub(crate) fn in_folder(folder: Option<&Path>) -> Self {
        static SYSTEM: OnceLock<()> = OnceLock::new();
        SYSTEM.get_or_init(register);
        FOLDER.set(folder.map(Path::to_owned));
        Self(PhantomData)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        FOLDER.set(None);
    }
}

/// The system's VFS in all but `xOpen`.
#[repr(C)]
struct Vfs {
    ours: sqlite3_vfs,
    system: *mut sqlite3_vfs,
}

#[repr(C)]
struct ScratchFile {
    base: sqlite3_file,
    file: BufferedFile,
}

fn register() {
    // SAFETY: a VFS lives as long as the process, and so does our copy.
    unsafe {
        let system = ffi::sqlite3_vfs_find(null());
        let Some(&original) = system.as_ref() else { return };
        let ours = sqlite3_vfs {
            szOsFile: original.szOsFile.max(size_of::<ScratchFile>() as c_int),
            pNext: null_mut(),
            zName: NAME.as_ptr(),
            xOpen: Some(open),
            ..original
        };
        ffi::sqlite3_vfs_register(Box::into_raw(Box::new(Vfs { ours, system })).cast(), 0);
    }
}

unsafe extern "C" fn open(
    vfs: *mut sqlite3_vfs,
    name: *const c_char,
    slot: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `vfs` is the one that we registered, and `slot` has room for either kind of file.
    unsafe {
        if !name.is_null() {
            let system = (*vfs.cast::<Vfs>()).system;
            return (*system).xOpen.map_or(ffi::SQLITE_CANTOPEN, |it| it(system, name, slot, flags, granted));
        }
        // On Unix it has no name. On Windows it is shared with nobody, and goes with its handle.
        let Some(file) = FOLDER.with_borrow(|folder| tempfile::tempfile_in(folder.as_ref()?).ok()) else {
            (*slot).pMethods = null();
            return ffi::SQLITE_FULL;
        };
        let file = BufferedFile::new(file);
        slot.cast::<ScratchFile>().write(ScratchFile { base: sqlite3_file { pMethods: &METHODS }, file });
        if let Some(granted) = granted.as_mut() {
            *granted = flags;
        }
        ffi::SQLITE_OK
    }
}

static METHODS: sqlite3_io_methods = sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xFileSize: Some(size),
    xSync: Some(needless),
    xLock: Some(needless),
    xUnlock: Some(needless),
    xCheckReservedLock: Some(is_reserved),
    xFileControl: Some(control),
    xSectorSize: None,
    xDeviceCharacteristics: Some(characteristics),
    xShmMap: None,
    xShmLock: None,
    xShmBarrier: None,
    xShmUnmap: None,
    xFetch: None,
    xUnfetch: None,
};

/// # Safety
/// [`open`] has filled `slot`, and it is not closed.
unsafe fn with_file(
    slot: *mut sqlite3_file,
    work: impl FnOnce(&mut BufferedFile) -> io::Result<c_int>,
) -> c_int {
    // SAFETY: the caller vouches for it.
    work(unsafe { &mut (*slot.cast::<ScratchFile>()).file }).unwrap_or_else(|error| {
        let has_no_room = super::is_full(&error) || error.kind() == io::ErrorKind::FileTooLarge;
        if has_no_room { ffi::SQLITE_FULL } else { ffi::SQLITE_IOERR }
    })
}

unsafe extern "C" fn close(slot: *mut sqlite3_file) -> c_int {
    // SAFETY: SQLite closes a file once.
    drop(unsafe { slot.cast::<ScratchFile>().read() });
    ffi::SQLITE_OK
}

unsafe extern "C" fn read(slot: *mut sqlite3_file, into: *mut c_void, len: c_int, at: i64) -> c_int {
    // SAFETY: SQLite passes an open file, and room for `len` bytes. It wants zeroes past the file's end.
    unsafe {
        with_file(slot, |file| {
            let (into, len) = (into.cast::<u8>(), len as usize);
            let bytes = file.read(len, at as u64)?;
            into.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            into.add(bytes.len()).write_bytes(0, len - bytes.len());
            Ok(if bytes.len() == len { ffi::SQLITE_OK } else { ffi::SQLITE_IOERR_SHORT_READ })
        })
    }
}

unsafe extern "C" fn write(slot: *mut sqlite3_file, from: *const c_void, len: c_int, at: i64) -> c_int {
    // SAFETY: SQLite passes an open file, and `len` bytes.
    unsafe {
        let bytes = std::slice::from_raw_parts(from.cast::<u8>(), len as usize);
        with_file(slot, |file| file.write(bytes, at as u64).map(|()| ffi::SQLITE_OK))
    }
}

unsafe extern "C" fn truncate(slot: *mut sqlite3_file, len: i64) -> c_int {
    // SAFETY: SQLite passes an open file.
    unsafe { with_file(slot, |file| file.settled()?.set_len(len as u64).map(|()| ffi::SQLITE_OK)) }
}

unsafe extern "C" fn size(slot: *mut sqlite3_file, len: *mut i64) -> c_int {
    // SAFETY: SQLite passes an open file, and a number to fill.
    unsafe {
        with_file(slot, |file| {
            *len = file.settled()?.metadata()?.len() as i64;
            Ok(ffi::SQLITE_OK)
        })
    }
}

/// A file that only we can open, and that no crash leaves, needs no lock and no sync.
extern "C" fn needless(_: *mut sqlite3_file, _: c_int) -> c_int {
    ffi::SQLITE_OK
}

unsafe extern "C" fn is_reserved(_: *mut sqlite3_file, answer: *mut c_int) -> c_int {
    // SAFETY: SQLite passes a number to fill.
    unsafe { *answer = 0 };
    ffi::SQLITE_OK
}

extern "C" fn control(_: *mut sqlite3_file, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn characteristics(_: *mut sqlite3_file) -> c_int {
    0
}
