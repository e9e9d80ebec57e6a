//! Every built-in and every fixed word of every language has documentation.

use std::path::Path;

use sema::model::{Kind, WordKind, model};
use workspace::{Database, SourceOptions};

use crate::LANGUAGES;

#[test]
fn no_builtin_lacks_documentation() {
    // SkSL's full programs have other built-ins than its runtime effects.
    for (language, text) in LANGUAGES.map(|language| (language, "")).into_iter().chain([("sksl", "sk_FragColor")]) {
        // An empty file is a header, to which every stage's and every extension's built-ins are open.
        let mut db = Database::new(SourceOptions::default());
        let file = db.set_text(Path::new(&format!("/empty.{}", language.trim_start_matches("open"))), text);
        let model = model(&db, file).unwrap();
        let names = model.builtins();
        assert!(names.len() > 50, "{language} has only {} built-ins", names.len());

        let types = model
            .vocabulary()
            .words(WordKind::Type)
            .map(|word| model.builtin(&word.text).unwrap_or_else(|| panic!("{language} has no type `{}`", word.text)));
        let methods = types.filter_map(|id| model.entity(id).ty).flat_map(|ty| model.members(ty));
        let overloads = |id| model.signatures(id).into_iter().filter_map(|signature| signature.entity).chain([id]);
        let is_documented = |id| {
            // A member of a built-in struct is shown with what is said of the struct.
            let entity = model.entity(id);
            let owner = entity.owner.filter(|_| entity.kind == Kind::Member);
            let name = owner.map_or(entity.name, |owner| model.ty(owner).name);
            let word = || model.vocabulary().sections.iter().flat_map(|it| &it.words).any(|it| it.text == name);
            model.details(id).documentation.map_or_else(word, |text| text.ends_with('.'))
        };
        let all = names.into_iter().chain(methods).flat_map(overloads);
        let mut lacking: Vec<String> = all.filter(|&id| !is_documented(id)).map(|id| model.entity(id).name).collect();
        let words = model.vocabulary().sections.iter().filter(|it| it.kind != WordKind::Link).flat_map(|it| &it.words);
        lacking.extend(words.filter(|word| !word.documentation.ends_with('.')).map(|word| word.text.clone()));
        lacking.dedup();
        assert!(lacking.is_empty(), "{language} does not document {lacking:?}");
    }
}
