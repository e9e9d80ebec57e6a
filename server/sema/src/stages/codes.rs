//! What checking stages together reports.

syntax::codes! {
    /// The stage before has no output for an input.
    UNWRITTEN_INPUT: Error = "unwritten-input";
    /// An input's type does not fit that of its output, or only one of them belongs to a whole patch or primitive.
    STAGE_TYPE_MISMATCH: Error = "stage-type-mismatch";
    /// An input and its output are interpolated differently.
    STAGE_INTERPOLATION_MISMATCH: Error = "stage-interpolation-mismatch";
    /// Two stages declare their inputs and outputs in different orders, where the order decides what meets what.
    STAGE_ORDER_MISMATCH: Error = "stage-order-mismatch";
    /// Two stages disagree about a uniform, a block or a binding that they share.
    STAGE_UNIFORM_MISMATCH: Error = "stage-uniform-mismatch";
    /// The next stage has no input for an output. It is only a hint where another shader may read it.
    UNREAD_OUTPUT: Warning = "unread-output";
    /// A file that `shaderlens.toml` lists in the shader's pipeline cannot be read, so that pipeline is not checked.
    MISSING_STAGE: Warning = "missing-stage";
}
