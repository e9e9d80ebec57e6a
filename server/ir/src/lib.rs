//! SPIR-V in memory, with its reader, writer, assembler, printer, linker and verifier.
//!
//! A [`Module`] is SPIR-V's own sections of flat [`Inst`]s over dense ids, so whatever the grammar
//! describes survives, understood or not. Every instruction carries a [`Position`] whose meaning
//! belongs to whoever made the module.
//!
//! # Generating code
//!
//! Lower each source function to a module of its own, a *unit*, then [`link`] the units.
//!
//! ```text
//! let mut b = Builder::new(Version::V1_6);
//! let float = b.type_float(32);
//! let color = b.global_variable("color", StorageClass::Output, float, None);
//! b.decorate(color, Decoration::Location, &[0]);
//! let shade = b.import_function("shade(float)", float, &[float]);
//!
//! let void = b.type_void();
//! let (main, _parameters) = b.begin_function("main()", void, &[]);
//! b.name(main, "main");
//! b.set_position(17);
//! let half = b.constant_f32(0.5);
//! let value = b.emit(Op::FunctionCall, float, &[shade, half]);
//! b.emit_void(Op::Store, &[color, value]);
//! b.end_function();
//! b.entry_point(ExecutionModel::Fragment, main, "main", &[]);
//! b.execution_mode(main, ExecutionMode::OriginUpperLeft, &[]);
//! b.capability(Capability::Shader);
//!
//! let mut module = link(&[(&b.finish(), 0), (&shade_unit, 1000)]);
//! update_interfaces(&mut module, Listed::Drop);
//! let words = write(&module, DebugInfo::Omit)?;
//! ```
//!
//! - Operands are SPIR-V's words after the result id: ids, literals and enumerants (`x as u32`).
//! - Types and constants are interned, so equal ids mean equal types. Whatever tells two types apart
//!   (a stride, a struct's names and decorations) is given when the type is asked for, never later.
//! - A *symbol* is the key by which units share a global variable, a specialisation constant, a
//!   function or a forward-declared pointer. Asking for a symbol again gives the same id.
//! - [`grammar`] finds opcodes and enumerants by name, and says what each requires.

mod builder;
pub mod cfg;
mod decode;
pub mod grammar;
mod inst;
mod interface;
mod layout;
mod link;
mod load;
mod module;
mod naming;
mod number;
mod print;
mod read;
mod source;
mod verify;
mod write;

pub mod assemble;

pub use assemble::{Assembly, assemble};
pub use builder::{Builder, Decorated, Member};
pub use inst::{Id, Inst, NO_ID, NO_POSITION, Origin, Position, Words, decode_string, encode_string};
pub use interface::{Listed, update_interfaces};
pub use layout::DebugInfo;
pub use link::link;
pub use module::{Block, Definitions, EntryPoint, Function, Module, Version};
pub use number::NumberType;
pub use print::{Listing, print};
pub use read::{ReadError, read, read_words};
pub use source::{Location, Source, SourceFile};
pub use spirv;
pub use spirv::Op;
pub use verify::{Finding, Rule, verify};
pub use write::{InstructionTooLong, to_bytes, write};
