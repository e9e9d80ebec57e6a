//! Decides what each lexeme is for, from its neighbours: a sign or a subtraction, a block or an initialiser.

use super::branches::Branches;
use super::outline::next_code;
use super::{Bracket, Family, Kind, Lexeme, Role};

/// What is known inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Context {
    bracket: Option<Bracket>,
    previous: Option<usize>,
    before_previous: Option<usize>,
    /// The first lexeme of the statement in progress.
    statement: Option<usize>,
    open_conditionals: u32,
    expects_members: bool,
    has_assignment: bool,
    /// These are the parentheses after `type name`.
    holds_parameters: bool,
}

struct Reader<'l, 'a> {
    lexemes: &'l mut [Lexeme<'a>],
    family: Family,
    context: Context,
}

pub(super) fn assign(lexemes: &mut [Lexeme], family: Family) {
    let mut outside = rustc_hash::FxHashMap::default();
    let mut branches = Branches::default();
    let mut reader = Reader { lexemes, family, context: Context::default() };
    for index in 0..reader.lexemes.len() {
        let lexeme = &reader.lexemes[index];
        if let Kind::Directive(directive) = lexeme.kind {
            branches.follow(directive, &mut reader.context);
        }
        if !lexeme.is_code() {
            continue;
        }
        let role = reader.role(index);
        reader.lexemes[index].role = role;
        match role {
            Role::Open(bracket) => {
                let holds_parameters = reader.follows_declared_name() && !reader.context.has_assignment;
                reader.pass(index);
                outside.insert(index, reader.context);
                reader.context =
                    Context { bracket: Some(bracket), previous: Some(index), holds_parameters, ..Context::default() };
            }
            Role::Close(_) => {
                let opener = reader.lexemes[index].partner;
                reader.context = opener.and_then(|opener| outside.get(&opener).copied()).unwrap_or_default();
                reader.pass(index);
            }
            _ => reader.pass(index),
        }
    }
}

impl<'a> Reader<'_, 'a> {
    fn at(&self, index: Option<usize>) -> (&'a str, Option<Role>) {
        index.map_or(("", None), |index| (self.lexemes[index].text, Some(self.lexemes[index].role)))
    }

    fn previous(&self) -> (&'a str, Option<Role>) {
        self.at(self.context.previous)
    }

    fn is_name(&self, index: Option<usize>) -> bool {
        index.is_some_and(|index| self.lexemes[index].kind == Kind::Word && self.lexemes[index].role == Role::Operand)
    }

    fn follows_declared_name(&self) -> bool {
        self.is_name(self.context.previous) && self.is_name(self.context.before_previous)
    }

    fn follows_operand(&self) -> bool {
        match self.previous().1 {
            Some(Role::Close(bracket)) => matches!(bracket, Bracket::Plain | Bracket::PossibleCast | Bracket::Values),
            role => matches!(role, Some(Role::Operand | Role::Postfix)),
        }
    }

    fn is_among_statements(&self) -> bool {
        matches!(self.context.bracket, None | Some(Bracket::Block))
    }

    fn pass(&mut self, index: usize) {
        let Lexeme { text, role, .. } = self.lexemes[index];
        if self.context.statement.is_none() && self.is_among_statements() {
            self.lexemes[index].starts_statement = true;
            self.context.statement = Some(index);
        }
        let context = &mut self.context;
        (context.before_previous, context.previous) = (context.previous, Some(index));
        match text {
            "?" => context.open_conditionals += 1,
            ":" => context.open_conditionals = context.open_conditionals.saturating_sub(1),
            "enum" => context.expects_members = true,
            "struct" => context.expects_members |= self.family == Family::Wgsl,
            "(" => context.expects_members = false,
            "=" => context.has_assignment = true,
            _ => {}
        }
        if text == ";" || matches!(role, Role::LabelColon | Role::Close(Bracket::Block | Bracket::Members)) {
            *context = Context { bracket: context.bracket, previous: Some(index), ..Context::default() };
        }
    }

    fn role(&self, index: usize) -> Role {
        let lexeme = &self.lexemes[index];
        match lexeme.kind {
            _ if matches!(lexeme.role, Role::TemplateOpen | Role::TemplateClose) => lexeme.role,
            Kind::Word if self.is_keyword(lexeme.text) => Role::Keyword,
            Kind::Word | Kind::Number | Kind::Quoted => Role::Operand,
            Kind::Open => Role::Open(self.bracket(index)),
            Kind::Close => match self.at(lexeme.partner).1 {
                Some(Role::Open(bracket)) => Role::Close(bracket),
                _ => Role::Close(Bracket::Block),
            },
            Kind::Punctuation => self.punctuation(index),
            _ => Role::Unclear,
        }
    }

    fn is_keyword(&self, word: &str) -> bool {
        let is_reserved = matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "return");
        // WESL has `@if(...)`.
        (is_reserved || word == "const_assert") && self.previous().0 != "@"
    }

    fn bracket(&self, index: usize) -> Bracket {
        let (before, role) = self.previous();
        let is_c = self.family == Family::C;
        match self.lexemes[index].text {
            "{" if self.context.expects_members => Bracket::Members,
            "{" if matches!(before, "=" | "::" | "return")
                || role == Some(Role::Close(Bracket::Cast))
                || !self.is_among_statements() =>
            {
                Bracket::Values
            }
            "{" | "<" => Bracket::Block,
            "[" if !self.follows_operand() && role != Some(Role::TemplateClose) => Bracket::Attribute,
            "[" if matches!(before, "struct" | "class") => Bracket::Attribute,
            "[" if self.lexemes.get(index + 1).is_some_and(|next| next.text == "[") => Bracket::Attribute,
            "(" if is_c && matches!(before, "if" | "for" | "while" | "switch") => Bracket::Header,
            "(" if is_c && !matches!(role, Some(Role::Operand | Role::TemplateClose | Role::Unclear)) => {
                if before == "]" { Bracket::Plain } else { self.parenthesis(index) }
            }
            _ => Bracket::Plain,
        }
    }

    /// Parentheses that call nothing.
    fn parenthesis(&self, open: usize) -> Bracket {
        const LONGEST_TYPE: usize = 16;
        let close = self.lexemes[open].partner.filter(|close| close - open <= LONGEST_TYPE);
        let inside = close.map_or(&[][..], |close| &self.lexemes[open + 1..close]);
        match inside {
            [only] if only.kind == Kind::Word && !is_builtin_type(only.text) => Bracket::PossibleCast,
            [.., last] if last.text == "*" || last.role == Role::TemplateClose => Bracket::Cast,
            [_, ..] if inside.iter().all(|lexeme| lexeme.kind == Kind::Word) => Bracket::Cast,
            [_, scope, _] if scope.text == "::" => Bracket::PossibleCast,
            [first, index, ..] if is_builtin_type(first.text) && index.text == "[" => Bracket::PossibleCast,
            _ => Bracket::Plain,
        }
    }

    fn punctuation(&self, index: usize) -> Role {
        let (text, (before, before_role)) = (self.lexemes[index].text, self.previous());
        let next = next_code(self.lexemes, index);
        let lacks_right = next.is_none_or(|next| next.kind == Kind::Close || matches!(next.text, "," | ";"));
        let has_left = self.follows_operand();
        match text {
            "," | ";" => Role::Separator,
            _ if before == "operator" || text.contains('\\') => Role::Unclear,
            "." | "::" => Role::Access,
            "->" if self.family == Family::C => Role::Access,
            "@" => Role::Prefix,
            ":" => self.colon(),
            "++" | "--" if has_left => Role::Postfix,
            "*" | "&" if self.declares_pointer(next) => Role::Pointer,
            // An operator as a macro's argument, or an effect's `texture = <name>;`.
            _ if lacks_right || text == "..." => Role::Unclear,
            "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => Role::Assignment,
            "+" | "-" | "*" | "&" if self.may_follow_cast(index) || before_role == Some(Role::Unclear) => Role::Unclear,
            "!" | "~" | "++" | "--" => Role::Prefix,
            "+" | "-" | "*" | "&" if !has_left => Role::Prefix,
            "<" if !has_left => Role::Unclear,
            _ => Role::Binary,
        }
    }

    /// `(Name)-x` or `(Name)*p`. A type is seldom named like a variable, in lower case with no `_t`.
    fn may_follow_cast(&self, index: usize) -> bool {
        let Some(close) = self.context.previous else { return false };
        self.lexemes[close].role == Role::Close(Bracket::PossibleCast)
            && self.lexemes.get(index + 1).is_some_and(|next| next.gap.is_empty())
            && (self.lexemes[close - 1].text.starts_with(char::is_uppercase)
                || self.lexemes[close - 1].text.ends_with("_t"))
    }

    fn colon(&self) -> Role {
        let context = &self.context;
        let starts_case = matches!(self.at(context.statement).0, "case" | "default");
        match self.family {
            Family::Wgsl => Role::TypeColon,
            Family::C if context.open_conditionals > 0 => Role::Binary,
            Family::C if starts_case || (context.statement.is_some() && context.statement == context.previous) => {
                Role::LabelColon
            }
            Family::C => Role::SemanticColon,
        }
    }

    fn declares_pointer(&self, next: Option<&Lexeme>) -> bool {
        let (context, (before, before_role)) = (&self.context, self.previous());
        let starts_declaration = context.statement == context.previous
            || (context.holds_parameters && matches!(self.at(context.before_previous).0, "(" | ","));
        let follows_type = is_builtin_type(before)
            || matches!(before_role, Some(Role::Pointer | Role::TemplateClose))
            || self.follows_declared_name()
            || (self.is_name(context.previous)
                && (starts_declaration
                    || context.bracket == Some(Bracket::Cast)
                    || next.is_some_and(|next| matches!(next.text, ")" | "," | "const" | "restrict"))));
        self.family == Family::C && follows_type
    }
}

/// `float`, `uint3`, `half4x4`, `int64_t`, ...
fn is_builtin_type(word: &str) -> bool {
    let scalar = word.strip_suffix("_t").unwrap_or(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == 'x');
    let signed = scalar.strip_prefix('u').unwrap_or(scalar);
    matches!(signed, "char" | "short" | "int" | "long")
        || matches!(scalar, "void" | "bool" | "float" | "double" | "unsigned")
        // `half` is a common name for a GLSL variable.
        || (scalar == "half" && word != scalar)
        || word == "size_t"
}
