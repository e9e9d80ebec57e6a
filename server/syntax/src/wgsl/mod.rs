//! WGSL's lexer and error-tolerant parser.
