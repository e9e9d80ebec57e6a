//! What the lexer, the preprocessor and the parser report.

crate::codes! {
    /// The text does not follow the grammar.
    SYNTAX: Error = "syntax";
    /// A `;` or a bracket is missing. It is reported at the end of the text that it should follow.
    MISSING_TOKEN: Error = "missing-token";
    /// A character that the language has no use for, or a string or comment that never ends.
    INVALID_TOKEN: Error = "invalid-token";
    /// A number is malformed, or too large for its type.
    INVALID_LITERAL: Error = "invalid-literal";
    /// A preprocessor directive is unknown, malformed or out of place.
    INVALID_DIRECTIVE: Error = "invalid-directive";
    /// An `#if` has no `#endif`, or an `#else`, `#elif` or `#endif` has no `#if`.
    UNBALANCED_CONDITIONAL: Error = "unbalanced-conditional";
    /// A macro is defined again with another replacement.
    MACRO_REDEFINED: Error = "macro-redefined";
    /// A macro is given the wrong number of arguments, or `##` does not form a token.
    MACRO_USE: Error = "macro-use";
    /// An `#error` directive was reached.
    ERROR_DIRECTIVE: Error = "error-directive";
    /// A `#warning` directive was reached.
    WARNING_DIRECTIVE: Warning = "warning-directive";
    /// An included file cannot be found or read. Unknown names are not reported until it is.
    MISSING_INCLUDE: Error = "missing-include";
    /// An included file was found only by ignoring letter case.
    INCLUDE_CASE: Warning = "include-case";
    /// A file includes itself, directly or through others, with nothing to stop it.
    INCLUDE_CYCLE: Error = "include-cycle";
    /// Nesting, macro expansion or a size is past a limit that lies far above real use.
    LIMIT_EXCEEDED: Error = "limit-exceeded";
}
