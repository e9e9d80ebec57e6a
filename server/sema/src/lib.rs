//! Internal to shaderlens: names, types, overloads, constants, layout, built-ins and diagnostics.
