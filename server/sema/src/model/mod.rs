//! A checked program as editor features see it, whatever its language.
