//! What checking stages together reports. A fault is an error where the pipeline is listed.

syntax::codes! {
    /// The stage before has no output for an input.
    UNWRITTEN_INPUT: Warning = "unwritten-input";
    /// An input's type does not fit that of its output, or only one of them belongs to a whole patch or primitive.
    STAGE_TYPE_MISMATCH: Warning = "stage-type-mismatch";
    /// An input and its output are interpolated differently.
    STAGE_INTERPOLATION_MISMATCH: Warning = "stage-interpolation-mismatch";
    /// Two stages declare their inputs and outputs in different orders, where the order decides what meets what.
    STAGE_ORDER_MISMATCH: Warning = "stage-order-mismatch";
    /// Two stages disagree about a uniform, a block or a binding that they share.
    STAGE_UNIFORM_MISMATCH: Warning = "stage-uniform-mismatch";
    /// The next stage has no input for an output. It is only a hint where another shader may read it.
    UNREAD_OUTPUT: Warning = "unread-output";
    /// A file that `shaderlens.toml` lists in the shader's pipeline cannot be read, so that pipeline is not checked.
    MISSING_STAGE: Warning = "missing-stage";
}
