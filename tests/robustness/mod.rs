//! Hostile input, files as people save them, and output that repeats.

#[cfg(unix)]
mod limits;
mod saved_files;
