//! Tells the kind of a file by the conventions of its path.

use crate::model::vocabulary::FileKind;

#[rustfmt::skip]
const GENERATED_FOLDERS: &[&str] = &[
    "node_modules", "vendor", "dist", "target", "generated", "__generated__", "__pycache__", "site-packages",
    ".venv", ".next", ".nuxt", ".git", "coverage", "__snapshots__",
];
#[rustfmt::skip]
const GENERATED_ENDINGS: &[&str] = &[
    ".lock", "-lock.json", "-lock.yaml", ".lockb", "go.sum", "shrinkwrap.json", ".min.js", ".min.css", ".map",
    ".snap", ".pb.go", "_pb2.py", ".g.dart", "_gen.go",
];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "e2e", "testdata", "fixtures"];
const DOCS_TYPES: &[&str] = &["md", "mdx", "markdown", "rst", "adoc"];
const DOCS_NAMES: &[&str] = &["readme", "license", "changelog", "contributing", "notice"];
#[rustfmt::skip]
const CONFIG_TYPES: &[&str] = &[
    "json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "conf", "env", "properties", "gradle", "csproj",
    "tf", "nix", "plist",
];
#[rustfmt::skip]
const CONFIG_NAMES: &[&str] = &[
    "makefile", "dockerfile", "justfile", "gemfile", "go.mod", "pom.xml", "requirements.txt", "cmakelists.txt",
];
#[rustfmt::skip]
const SOURCE_TYPES: &[&str] = &[
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "html", "css", "scss", "less",
    "py", "pyi", "ipynb", "rs", "go", "java", "kt", "kts", "scala", "clj", "groovy", "c", "h", "cc", "cpp", "cxx",
    "hpp", "cu", "cs", "fs", "swift", "m", "mm", "dart", "rb", "php", "pl", "lua", "r", "jl", "ex", "exs", "erl",
    "hs", "ml", "zig", "nim", "sol", "gd", "sh", "bash", "zsh", "ps1", "sql", "proto", "graphql",
];

/// The path is from the project's folder where it can be, so that the folders above that say nothing.
pub(super) fn of(path: &str) -> FileKind {
    let lower = path.to_ascii_lowercase();
    let mut parts = lower.rsplit(['/', '\\']);
    let name = parts.next().unwrap_or_default();
    let is_in = |folders: &[&str]| parts.clone().any(|folder| folders.contains(&folder));
    let (stem, file_type) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_word = |wanted: &[&str]| stem.split(['.', '_', '-']).any(|word| wanted.contains(&word));
    let is_source = SOURCE_TYPES.contains(&file_type);
    // Java and its kin join the word to the name of the class.
    let is_test_class =
        path.rsplit_once('.').is_some_and(|(it, _)| it.ends_with("Test") || it.ends_with("Tests"));

    // A dependency's manual is written to be read, like any other.
    if DOCS_TYPES.contains(&file_type) || (matches!(file_type, "" | "txt") && DOCS_NAMES.contains(&stem)) {
        FileKind::Docs
    } else if is_in(GENERATED_FOLDERS)
        || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || has_word(&["generated"])
    {
        FileKind::Generated
    } else if is_in(TEST_FOLDERS)
        || (is_source && (is_test_class || has_word(&["test", "tests", "spec", "conftest"])))
    {
        FileKind::Test
    } else if CONFIG_TYPES.contains(&file_type)
        || CONFIG_NAMES.contains(&name)
        || name.starts_with('.')
        || stem.ends_with(".config")
    {
        FileKind::Config
    } else if is_source {
        FileKind::Source
    } else {
        FileKind::Other
    }
}

#[test]
fn paths() {
    use FileKind::*;
    for (kind, paths) in [
        (Source, "src/cart.ts lib/latest.py src/Contest.java src/config.rs build/run.sh src/license.go"),
        (Test, r"a.test.ts cart_test.go test_cart.py tests/data.json src\CartTest.java spec/cart.rb"),
        (Docs, "README.md docs/spec.md LICENSE tests/README.md node_modules/a/README.md"),
        (Config, "package.json Cargo.toml .gitignore .env.local vite.config.ts Dockerfile"),
        (Generated, "Cargo.lock web/package-lock.json node_modules/a/a.js app.min.js api.generated.ts"),
        (Other, "logo.png /tmp/out.log data.csv"),
    ] {
        paths.split(' ').for_each(|path| assert_eq!(of(path), kind, "{path}"));
    }
}
