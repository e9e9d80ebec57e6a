//! Internal to shaderlens: editor features as functions of a database snapshot.
