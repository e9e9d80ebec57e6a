//! What is reported of WGSL alone.

syntax::codes! {
    /// The source breaks a rule of WGSL that has no code of its own.
    INVALID_WGSL: Error = "invalid-wgsl";
    /// An attribute is unknown, repeated, missing, out of place or given the wrong arguments.
    INVALID_ATTRIBUTE: Error = "invalid-attribute";
    /// A constant expression overflows, divides by zero or is outside a function's domain.
    INVALID_CONSTANT: Error = "invalid-constant";
    /// The condition of a `const_assert` is false.
    FAILED_ASSERTION: Error = "failed-assertion";
    /// A call's result is dropped, and the function is a constructor, a pure built-in or marked `@must_use`.
    UNUSED_RESULT: Error = "unused-result";
    /// A call lets a function reach one variable by two ways, and the function writes through one of them.
    ALIASED_POINTER: Error = "aliased-pointer";
    /// Not all invocations may reach a barrier, derivative or subgroup operation together. A `diagnostic`
    /// filter sets the level of the last two.
    NON_UNIFORM: Error = "non-uniform";
    /// The specification forbids this, so browsers reject it, but wgpu accepts it.
    NOT_PORTABLE: Warning = "not-portable";
    /// A `diagnostic` filter names a rule that does not exist, and has no effect.
    UNKNOWN_RULE: Warning = "unknown-rule";
    /// shaderlens finds nothing wrong, but naga, the compiler inside wgpu, rejects the source.
    WGPU: Error = "wgpu";
    /// An import or a path names a package, module or file that cannot be found. What was to come from it is not
    /// reported. It is a warning if nothing uses the import.
    MISSING_MODULE: Error = "missing-module";
    /// The project depends on a package whose sources are not on this machine, so its names are not checked.
    UNAVAILABLE_PACKAGE: Note = "unavailable-package";
    /// An entry point needs `constants::NAME` or `#{NAME}`, and no define gives it a value.
    UNSET_CONSTANT: Note = "unset-constant";
    /// An entry point needs something that only a branch that is switched off has.
    SWITCHED_OFF: Note = "switched-off";
    /// An `override` is used that has neither a default nor a value from a define.
    UNSET_OVERRIDE: Note = "unset-override";
}
