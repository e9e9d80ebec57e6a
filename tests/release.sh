#!/usr/bin/env bash
# The release archive and `cargo install --git`, each used outside the checkout. Debug builds keep it quick.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# usage: expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || { echo "\`${*:2}\` did not print \`$1\`, but: $output" >&2 && exit 1; }
}

# What bash would offer after these words.
offers() {
  bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _shaderlens "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' completions/shaderlens.bash "$@"
}

archive=$(scripts/release --debug)
target=$(dirname "$(dirname "$archive")")
tar -xzf "$archive" -C "$scratch"
rm "$archive"
cd "$scratch"/shaderlens-*
expect 'OpEntryPoint Fragment' ./shaderlens compile --emit spvasm examples/lit.frag
expect '#include <metal_stdlib>' ./shaderlens compile --emit msl examples/lit.frag
expect 'compile completions' offers shaderlens comp
expect 'wgsl' offers shaderlens compile --emit w
expect 'Apache License' cat licences/naga-[0-9]*/LICENSE.APACHE
expect 'shaderlens' ls neovim/lua

# A repository of the files as they are now. With one path and one date, cargo keeps one checkout of them.
repository=$target/install-test.git
rm -rf "$repository"
git init --quiet --bare "$repository"
cd "$root"
git=(git --git-dir "$repository" --work-tree "$root" -c user.name=test -c user.email=test@example.invalid)
"${git[@]}" add --all
GIT_AUTHOR_DATE=2000-01-01T00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00Z "${git[@]}" commit --quiet --no-gpg-sign -m files

cd "$scratch"
cp "$root/examples/lit.frag" .
# Only the libraries' builds are shared. Cargo takes a checkout never to change, and would reuse any build of our own
# crates, so they get a profile of their own, and their fingerprints are dropped afterwards.
touch started
status=0
cargo install --git "file://$repository" shaderlens --locked --no-default-features --debug \
  --root installed --target-dir "$target" --config profile.dev.debug=false --config build.incremental=false || status=$?
for crate in "$root"/server/*; do
  find "$target/debug/.fingerprint" -maxdepth 1 -name "${crate##*/}-*" -newer started -exec rm -r {} +
done
# It moved the binary out of the target folder, where other suites look for it.
(cd "$root" && cargo build --locked --bin shaderlens)
[[ $status == 0 ]]
expect '@fragment' installed/bin/shaderlens compile --emit wgsl lit.frag
expect "built without its \`spirv-cross\` feature" installed/bin/shaderlens compile --emit msl lit.frag
echo "The archive and the installed binary work."
