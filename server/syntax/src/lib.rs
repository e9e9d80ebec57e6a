//! Internal to shaderlens: lexer, preprocessor and error-tolerant parser.
