//! Warnings about valid code.
