//! Puts a shader's own text into Markdown so that it stays text: no link, picture or HTML comes of it.

/// A run of backticks that `code` cannot end.
fn fence(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn block(language: &str, code: &str) -> String {
    let fence = fence(code, 3);
    format!("{fence}{language}\n{code}\n{fence}")
}

pub fn inline(code: &str) -> String {
    let (fence, code) = (fence(code, 1), code.replace(['\n', '\r'], " "));
    let margin = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{margin}{code}{margin}{fence}")
}

/// A comment keeps its emphasis, lists and `code`, unless it has something that could be more than that.
pub fn comment(prose: String) -> String {
    const SIGNS: [&str; 6] = ["](", "]:", "://", "www.", "```", "~~~"];
    let starts_tag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
    let has_tag = prose.contains('>') && prose.split('<').skip(1).any(starts_tag);
    if has_tag || SIGNS.iter().any(|sign| prose.contains(sign)) { block("text", &prose) } else { prose }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_end_its_own_fence() {
        assert_eq!(block("spvasm", "\"\n```\n[a](b)\""), "````spvasm\n\"\n```\n[a](b)\"\n````");
        assert_eq!(inline("\"`\n\n[a](b)\""), "`` \"`  [a](b)\" ``");
    }

    #[test]
    fn only_a_comment_with_a_link_or_a_tag_is_fenced() {
        for plain in ["The *first* of `lights[2]`.", "For a < b and c > d."] {
            assert_eq!(comment(plain.into()), plain);
        }
        for active in ["[a](command:b)", "![a][b]\n\n[b]: c.png", "<a title=\"< \" href=b>", "https://a.test"] {
            assert_eq!(comment(active.into()), format!("```text\n{active}\n```"));
        }
    }
}
