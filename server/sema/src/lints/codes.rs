//! What the lints report.

syntax::codes! {
    /// A local variable or constant is never read. A name that starts with `_` is exempt.
    UNUSED_VARIABLE: Warning = "unused-variable";
    /// No path leads to a statement.
    UNREACHABLE_CODE: Warning = "unreachable-code";
    /// A variable is read where no path has given it a value.
    READ_BEFORE_WRITTEN: Warning = "read-before-written";
    /// Nothing writes an `out` parameter, or an output of the stage.
    UNWRITTEN_OUTPUT: Warning = "unwritten-output";
    /// A derivative is taken, perhaps to choose a level of detail, where neighbouring fragments may not run the same code.
    NON_UNIFORM_DERIVATIVE: Warning = "non-uniform-derivative";
    /// Only some invocations of a workgroup may reach a barrier.
    NON_UNIFORM_BARRIER: Warning = "non-uniform-barrier";
    /// Another order of members would make a struct or block smaller by a quarter, and by 16 bytes or more.
    WASTED_PADDING: Warning = "wasted-padding";
}
