//! Internal to shaderlens: files, options and the items of a program, as salsa inputs and queries.
