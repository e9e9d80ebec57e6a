//! What the checker reports.

syntax::codes! {
    /// A name is used that nothing before it declares.
    UNKNOWN_NAME: Error = "unknown-name";
    /// A struct, block or vector has no such member or component.
    UNKNOWN_MEMBER: Error = "unknown-member";
    /// A name is declared twice in one scope, or a function twice in ways that disagree.
    REDEFINITION: Error = "redefinition";
    /// A keyword, or a name that starts with `gl_`, is declared.
    RESERVED_NAME: Error = "reserved-name";
    /// A type or a function stands where a value is needed, or the reverse.
    WRONG_KIND_OF_NAME: Error = "wrong-kind-of-name";
    /// A value's type is not the one needed, and does not convert to it implicitly.
    TYPE_MISMATCH: Error = "type-mismatch";
    /// An operator does not take operands of these types.
    INVALID_OPERANDS: Error = "invalid-operands";
    /// No overload of a function takes these arguments.
    NO_MATCHING_OVERLOAD: Error = "no-matching-overload";
    /// Several overloads fit the arguments equally well.
    AMBIGUOUS_CALL: Error = "ambiguous-call";
    /// An argument has the right type, but breaks another rule of the function.
    INVALID_ARGUMENT: Error = "invalid-argument";
    /// A constructor or an initialiser list has too few, too many or the wrong kind of values.
    INVALID_CONSTRUCTOR: Error = "invalid-constructor";
    /// Something is indexed that cannot be, or a constant index is out of range.
    INVALID_INDEX: Error = "invalid-index";
    /// Something is written that cannot be.
    NOT_ASSIGNABLE: Error = "not-assignable";
    /// Something is read that is `writeonly`.
    NOT_READABLE: Error = "not-readable";
    /// A value must be known at compile time, and is not.
    NOT_CONSTANT: Error = "not-constant";
    /// An array's size is missing, not positive, or at odds with the stage's layout.
    INVALID_ARRAY_SIZE: Error = "invalid-array-size";
    /// A type is not allowed in this place, such as a `bool` input or a sampler in a block.
    INVALID_TYPE: Error = "invalid-type";
    /// A declaration is not allowed here, or lacks or has an initialiser that it should not.
    INVALID_DECLARATION: Error = "invalid-declaration";
    /// A qualifier is unknown, repeated, missing or not allowed here.
    INVALID_QUALIFIER: Error = "invalid-qualifier";
    /// A `layout` is missing or wrong: locations or offsets overlap, or the stage's settings disagree.
    INVALID_LAYOUT: Error = "invalid-layout";
    /// A `break`, `continue`, `return` or label is misplaced, repeated or missing.
    INVALID_CONTROL_FLOW: Error = "invalid-control-flow";
    /// A function calls itself, directly or through others.
    RECURSION: Error = "recursion";
    /// A function is declared and called, but never defined.
    UNDEFINED_FUNCTION: Error = "undefined-function";
    /// The program has no `main`, or an entry point lacks an attribute or has the wrong parameters or result.
    INVALID_ENTRY_POINT: Error = "invalid-entry-point";
    /// An input or output of an entry point has no semantic, a repeated one, or one that does not fit it.
    INVALID_SEMANTIC: Error = "invalid-semantic";
    /// The condition of a `_Static_assert` is false.
    FAILED_ASSERTION: Error = "failed-assertion";
    /// A vector or matrix loses components without a cast.
    IMPLICIT_TRUNCATION: Warning = "implicit-truncation";
    /// A pointer converts without a cast to one that points to another type, or that drops a `const`.
    INCOMPATIBLE_POINTER: Warning = "incompatible-pointer";
    /// A list has more values than what it initialises has parts. C drops the rest.
    EXCESS_INITIALISER: Warning = "excess-initialiser";
    /// A constant index lies outside its array. C allows that, as long as it never runs.
    INDEX_OUT_OF_BOUNDS: Warning = "index-out-of-bounds";
    /// A function of OpenCL C has a result, but no `return`.
    NO_RETURN: Warning = "no-return";
    /// A variable that the host or other invocations fill has an initialiser, which has no effect.
    IGNORED_INITIALISER: Warning = "ignored-initialiser";
    /// A uniform has a first value. OpenGL sets it; the host of a SPIR-V module must do so itself.
    HOST_INITIALISER: Warning = "host-initialiser";
    /// A loop in GLSL ES 1.00 has a form that the language lets a device refuse, as WebGL 1 does.
    OPTIONAL_LOOP: Warning = "optional-loop";
    /// A runtime effect of SkSL goes past what OpenGL ES 2 guarantees, and does not say `#version 300`.
    ES2_LIMIT: Error = "es2-limit";
    /// SkSL lacks this part of GLSL, and has its own way.
    GLSL_HABIT: Error = "glsl-habit";
    /// A constant is divided by zero, shifted too far, or does not fit the type that it is given.
    INVALID_CONSTANT: Error = "invalid-constant";
    /// A qualifier is allowed here, but has no effect.
    IGNORED_QUALIFIER: Warning = "ignored-qualifier";
    /// A derivative or an implicit level of detail is asked for in a stage that has none. It counts as zero.
    NO_DERIVATIVES: Warning = "no-derivatives";
    /// A built-in or a qualifier belongs to another shader stage.
    WRONG_STAGE: Error = "wrong-stage";
    /// A feature belongs to another API or version of the language, or needs a newer target than the one named.
    WRONG_TARGET: Error = "wrong-target";
    /// A feature needs an `#extension`. Only its first use is reported.
    MISSING_EXTENSION: Error = "missing-extension";
    /// An `#extension` names one that does not exist. It is a warning unless the extension is required.
    UNKNOWN_EXTENSION: Error = "unknown-extension";
    /// An attribute is not known, and has no effect.
    UNKNOWN_ATTRIBUTE: Warning = "unknown-attribute";
    /// No entry point uses this function, uniform, input or member of a block. Editors fade it.
    UNUSED: Hint = "unused";
    /// The source is valid for OpenGL or Direct3D, but Vulkan cannot express it. An error once a Vulkan target is named.
    NOT_EXPRESSIBLE: Note = "not-expressible";
    /// The shader names an extension that shaderlens lacks, and does not pass without it. This
    /// stands in for its errors, which might be false.
    UNSUPPORTED_DIALECT: Note = "not-supported-dialect";
    /// The source may be valid, but shaderlens cannot compile it yet.
    NOT_SUPPORTED: Note = "not-supported";
}
