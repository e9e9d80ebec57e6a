//! Directives and top-level declarations.

use rustc_hash::FxHashMap;
use syntax::TokenRange;
use syntax::wgsl::tree::{Attribute, Declaration, DeclarationKind, Field, Function, Name};
use workspace::Stage;

use super::Checker;
use super::attributes::Attributes;
use super::interface::IO_ATTRIBUTES;
use crate::codes;
use crate::suggestion::suggestion;
use crate::wgsl::checked::{Global, GlobalKind, Io, Parameter, Phase, Signature, Target};
use crate::wgsl::codes::INVALID_ATTRIBUTE;
use crate::wgsl::extensions::Extensions;
use crate::wgsl::types::{Holds, Layout, Member, Scalar, Ty};

const STAGES: [(&str, Stage); 9] = [
    ("vertex", Stage::Vertex),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
    ("task", Stage::Task),
    ("mesh", Stage::Mesh),
    ("ray_generation", Stage::RayGeneration),
    ("any_hit", Stage::AnyHit),
    ("closest_hit", Stage::ClosestHit),
    ("miss", Stage::Miss),
];

const FUNCTION_ATTRIBUTES: [&str; 7] =
    ["workgroup_size", "subgroup_size", "must_use", "diagnostic", "early_depth_test", "payload", "incoming_payload"];

impl Checker<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Global {
        let (item, attributes) = (self.context.item, &declaration.attributes);
        if !matches!(declaration.kind, DeclarationKind::Variable(_) | DeclarationKind::Function(_)) {
            self.attributes(attributes, &[], "this");
        }
        let (name, (kind, ty)) = match &declaration.kind {
            DeclarationKind::Variable(it) => (it.name, self.global_variable(it, attributes, declaration.at)),
            DeclarationKind::Alias(name, ty) => (*name, (GlobalKind::Type, self.ty(*ty))),
            DeclarationKind::Struct(name, fields) => (*name, (GlobalKind::Type, self.structure(*name, fields))),
            DeclarationKind::Function(function) => (function.name, self.function(function, attributes)),
            other => {
                self.directive(other);
                return Global { item, name_token: 0, kind: GlobalKind::Unknown, ty: Ty::Error };
            }
        };
        // In broken text, the outline may have taken another word for the name.
        if name.text == item.name {
            self.declare(name, Target::Global(item));
        }
        // What a broken variable seems to be is more often wrong than right.
        let is_guess = matches!(declaration.kind, DeclarationKind::Variable(_)) && !self.tree.broken.is_empty();
        Global { item, name_token: name.token, kind, ty: if is_guess { Ty::Error } else { ty } }
    }

    fn directive(&mut self, kind: &DeclarationKind) {
        match kind {
            DeclarationKind::Enable(names) => self.extension_names(names, Extensions::ENABLED, "enable"),
            DeclarationKind::Requires(names) => self.extension_names(names, !Extensions::ENABLED, "requires"),
            DeclarationKind::Diagnostic(filter) => self.statement_attributes(std::slice::from_ref(filter)),
            DeclarationKind::Assert(condition) => self.assertion(*condition),
            _ => {}
        }
    }

    fn extension_names(&mut self, names: &[Name], known: Extensions, keyword: &str) {
        for name in names.iter().filter(|name| !name.is_missing()) {
            let help = match Extensions::named(name.text.as_str()) {
                Some(extension) if known.contains(extension) => continue,
                Some(_) => {
                    Some(format!("it belongs after `{}`", if keyword == "enable" { "requires" } else { "enable" }))
                }
                None => suggestion(name.text.as_str(), known.names().collect::<Vec<_>>().iter().map(String::as_str)),
            };
            let message = format!("`{keyword}` knows no extension `{}`", name.text);
            self.report(codes::UNKNOWN_EXTENSION, name.at(), message).help = help;
        }
    }

    /// Declares each field's name, and reports those that repeat.
    fn declare_fields(&mut self, fields: &[Field], target: impl Fn(u32) -> Target) {
        let mut seen = FxHashMap::default();
        for (index, field) in fields.iter().enumerate().filter(|(_, field)| !field.name.is_missing()) {
            self.declare(field.name, target(index as u32));
            if let Some(earlier) = seen.insert(field.name.text, field.name.token) {
                self.redefinition(field.name, earlier);
            }
        }
    }

    /// A syntax error may have cost an array its size.
    fn field_type(&mut self, field: &Field) -> Ty {
        let ty = self.ty(field.ty);
        if self.is_broken(field.name.at()) && matches!(ty, Ty::Array(_)) { Ty::Error } else { ty }
    }

    fn structure(&mut self, name: Name, fields: &[Field]) -> Ty {
        let is_incomplete = !self.tree.broken.is_empty();
        let omitted = self.context.omitted.names.clone();
        if fields.is_empty() {
            let message = "a struct needs at least one member".to_owned();
            self.lacks(!omitted.is_empty(), codes::INVALID_DECLARATION, name.at(), message);
            return Ty::Error;
        }
        let member = |(index, field)| self.struct_member(field, index + 1 == fields.len());
        let members: Vec<Member> = fields.iter().enumerate().map(member).collect();
        self.member_locations(&members);
        let ty = Ty::structure(name.text, Some(self.context.item), members, is_incomplete, omitted);
        self.declare_fields(fields, |index| Target::Member(ty, index));
        self.within_limits(ty, name.at())
    }

    fn struct_member(&mut self, field: &Field, is_last: bool) -> Member {
        let allowed = [&IO_ATTRIBUTES[..], &["align", "size", "blend_src"]].concat();
        let (attributes, at) = (self.attributes(&field.attributes, &allowed, "a member"), self.tree[field.ty].at);
        let ty = self.field_type(field);
        let ty = self.part_type(ty, at, is_last);
        let natural = ty.layout();
        let size = self.attribute_number(&attributes, "size", natural.size.max(1)..=u32::MAX);
        if let Some(attribute) = attributes.find("size").filter(|_| ty.holds().contains(Holds::RUNTIME_SIZE)) {
            self.report(INVALID_ATTRIBUTE, attribute.at, "a runtime-sized array cannot have a `@size`".to_owned());
        }
        let mut align = self.attribute_number(&attributes, "align", natural.align..=u32::MAX);
        if let Some((attribute, odd)) = attributes.find("align").zip(align.take_if(|align| !align.is_power_of_two())) {
            self.report(INVALID_ATTRIBUTE, attribute.at, format!("`@align` must be a power of two, not {odd}"));
        }
        let layout = Layout { size: size.unwrap_or(natural.size), align: align.unwrap_or(natural.align) };
        Member {
            name: field.name.text,
            token: field.name.token,
            ty,
            io: self.io(&attributes, ty, at),
            layout,
            offset: 0,
        }
    }

    fn function(&mut self, function: &Function, attributes: &[Attribute]) -> (GlobalKind, Ty) {
        let allowed = [&FUNCTION_ATTRIBUTES[..], &STAGES.map(|(name, _)| name)].concat();
        let attributes = self.attributes(attributes, &allowed, "a function of the program");
        let stage = self.stage(&attributes, function.name);
        // If a mistake hid the stage, the parameters' attributes are no further mistakes.
        let is_entry = stage.is_some() || attributes.is_broken || attributes.find("workgroup_size").is_some();
        let parameters = function.parameters.iter().map(|field| self.parameter(field, is_entry)).collect();
        self.declare_fields(&function.parameters, Target::Local);

        let (mut result, mut result_io) = (Ty::Void, Io::default());
        if let Some(id) = function.result {
            let at = self.tree[id].at;
            result = match self.ty(id) {
                ty if ty.is_constructible() => ty,
                ty => self.invalid_type(at, format!("a function cannot return `{ty}`")),
            };
            result_io = self.function_io(&function.result_attributes, is_entry, result, at);
        }
        let is_incomplete = !self.tree.broken.is_empty();
        let must_use = attributes.find("must_use");
        if let Some(attribute) = must_use.filter(|_| result == Ty::Void && !is_incomplete) {
            self.report(
                INVALID_ATTRIBUTE,
                attribute.at,
                "`@must_use` needs a function that returns a value".to_owned(),
            );
        }
        let body_attributes = self.attributes(&function.body_attributes, &["diagnostic"], "a block");
        let filters = [self.filters(&attributes), self.filters(&body_attributes)].concat();
        let signature = Signature {
            parameters,
            result_io,
            stage,
            must_use: must_use.is_some(),
            filters,
            is_incomplete,
            omitted: self.context.omitted.in_head,
        };
        stage.into_iter().for_each(|stage| self.entry_point(stage, function, &signature, result));
        (GlobalKind::Function(signature), if is_incomplete && result == Ty::Void { Ty::Error } else { result })
    }

    fn parameter(&mut self, field: &Field, is_entry: bool) -> Parameter {
        let at = self.tree[field.ty].at;
        let ty = match self.field_type(field) {
            ty if ty.is_constructible() || ty.is_handle() || matches!(ty, Ty::Pointer(..)) => ty,
            ty => self.invalid_type(at, format!("a parameter cannot be `{ty}`")),
        };
        let io = self.function_io(&field.attributes, is_entry, ty, at);
        Parameter { name: field.name.text, token: field.name.token, ty, io }
    }

    fn function_io(&mut self, list: &[Attribute], is_entry: bool, ty: Ty, type_place: TokenRange) -> Io {
        let attributes = match is_entry {
            true => self.attributes(list, &IO_ATTRIBUTES, "a parameter or a result"),
            false => self.attributes(list, &[], "the parameters and result of a function that is no entry point"),
        };
        self.io(&attributes, ty, type_place)
    }

    /// Also checks the attributes that go with some stages only.
    fn stage(&mut self, attributes: &Attributes<'_>, name: Name) -> Option<Stage> {
        let stage_of =
            |attribute: &Attribute| STAGES.iter().find(|(name, _)| attribute.name.text == *name).map(|it| it.1);
        let mut stages = attributes.valid.iter().filter_map(|attribute| Some((stage_of(attribute)?, attribute.at)));
        let stage = stages.next().map(|(stage, _)| stage);
        if let Some((_, at)) = stages.next() {
            self.report(INVALID_ATTRIBUTE, at, "a function can have only one stage".to_owned());
        }
        let has_workgroups = stage.is_some_and(Stage::has_workgroups);
        for &attribute in &attributes.valid {
            match attribute.name.text.as_str() {
                sized @ ("workgroup_size" | "subgroup_size") => {
                    self.sizes(attribute);
                    if !has_workgroups && !attributes.is_broken {
                        self.report(INVALID_ATTRIBUTE, attribute.at, format!("`@{sized}` needs `@compute`"));
                    }
                }
                "mesh" | "payload" | "incoming_payload" => _ = self.expression(attribute.arguments[0]),
                "early_depth_test" => {
                    _ = self.choice(attribute, 0, &["force", "greater_equal", "less_equal", "unchanged"])
                }
                _ => {}
            }
        }
        if has_workgroups && !attributes.is_broken && attributes.find("workgroup_size").is_none() {
            self.report(INVALID_ATTRIBUTE, name.at(), format!("`{}` needs a `@workgroup_size`", name.text));
        }
        stage
    }

    fn sizes(&mut self, attribute: &Attribute) {
        let mut common = Ty::Scalar(Scalar::AbstractInt);
        for &id in &attribute.arguments {
            let Some(size) = self.early_integer(id, Phase::Override, "a size") else { continue };
            common = common.common(size.ty).unwrap_or(common);
            let size = self.convert(size, common);
            let needs_power = attribute.name.text == "subgroup_size";
            let is_valid =
                |number| u32::try_from(number).is_ok_and(|it| it > 0 && (it.is_power_of_two() || !needs_power));
            if let Some(number) = size.integer().filter(|&number| !is_valid(number)) {
                let wanted = if needs_power { "a power of two" } else { "a positive 32-bit number" };
                self.report(INVALID_ATTRIBUTE, size.at, format!("this size must be {wanted}, not {number}"));
            }
        }
    }
}
