//! The fixed names under which shell time is reported.

use crate::model::vocabulary::vocabulary;

/// Declares the programs in tiers, by the milliseconds that a run usually takes.
macro_rules! programs {
    ($($typical_ms:literal => { $($variant:ident = $word:literal),+ $(,)? })+) => {
        vocabulary! {
            /// The part of a call likeliest to have taken its time.
            /// Traces store these words: add, never rename.
            Program { $($($variant = $word),+),+ }
        }

        impl Program {
            /// A guess that only ranks the parts of one command. It is never reported.
            pub(crate) fn typical_ms(self) -> u64 {
                match self {
                    $($(Self::$variant)|+ => $typical_ms),+
                }
            }
        }
    };
}

programs! {
    1 => { Builtin = "shell builtin", Sleep = "sleep" }
    5 => {
        Head = "head", Tail = "tail", Wc = "wc", Sort = "sort", TextTool = "text tool",
        SystemInfo = "system info",
    }
    10 => {
        Cat = "cat", Ls = "ls", Sed = "sed", Awk = "awk", Jq = "jq", Diff = "diff", Ps = "ps",
        FileTool = "file tool", Mkdir = "mkdir", Mv = "mv", Kill = "kill", Patch = "patch",
    }
    50 => {
        Git = "git", GitStatus = "git status", GitDiff = "git diff", GitLog = "git log", GitShow = "git show",
        GitAdd = "git add", GitCheckout = "git checkout", GitStash = "git stash", Rm = "rm", Cp = "cp",
        Tree = "tree", Lsof = "lsof", Tmux = "tmux",
    }
    200 => { Grep = "grep", Rg = "rg", Ag = "ag", Fd = "fd", GitGrep = "git grep", AstGrep = "ast-grep" }
    400 => {
        Find = "find", Du = "du", GitCommit = "git commit", GitMerge = "git merge", GitRebase = "git rebase",
        Sqlite = "sqlite3", Redis = "redis-cli", Systemctl = "systemctl", Journalctl = "journalctl",
    }
    900 => {
        Curl = "curl", Wget = "wget", Httpie = "httpie", NetworkTool = "network tool", Psql = "psql",
        Mysql = "mysql", Mongosh = "mongosh", Duckdb = "duckdb", DatabaseClient = "database client",
        Tar = "tar", Zip = "zip", Gh = "gh", Glab = "glab", Docker = "docker", Kubectl = "kubectl",
        Npm = "npm", Pnpm = "pnpm", Yarn = "yarn", Bun = "bun", Deno = "deno", Pip = "pip", Uv = "uv",
        Poetry = "poetry", Conda = "conda", Cargo = "cargo", Go = "go", Bundle = "bundle",
        Composer = "composer", CargoFmt = "cargo fmt", Gofmt = "gofmt", Ruff = "ruff", Black = "black",
        Biome = "biome", Shellcheck = "shellcheck",
    }
    1_500 => { Other = "other" }
    6_000 => {
        Script = "script", Python = "python", Node = "node", Ruby = "ruby", Perl = "perl", Php = "php",
        Java = "java", Npx = "npx", ProjectBinary = "project binary", GitPush = "git push",
        GitPull = "git pull", GitFetch = "git fetch", Ssh = "ssh", Scp = "scp", Rsync = "rsync", Aws = "aws",
        Gcloud = "gcloud", Az = "az", Helm = "helm", Prettier = "prettier", Flake8 = "flake8",
        Prisma = "prisma", Alembic = "alembic", Django = "manage.py", Rails = "rails", Artisan = "artisan",
        Supabase = "supabase", Wrangler = "wrangler", Vercel = "vercel", DatabaseDump = "database dump",
        DockerExec = "docker exec",
    }
    8_000 => {
        Tsc = "tsc", Eslint = "eslint", Mypy = "mypy", Pyright = "pyright", Pylint = "pylint",
        Rubocop = "rubocop", Phpstan = "phpstan", GolangciLint = "golangci-lint", GoVet = "go vet",
        PreCommit = "pre-commit", Esbuild = "esbuild", Compiler = "c compiler", Rustc = "rustc",
        Javac = "javac", NpmRun = "npm run", PnpmRun = "pnpm run", YarnRun = "yarn run", BunRun = "bun run",
        NpmLint = "npm run lint", PnpmLint = "pnpm lint", YarnLint = "yarn lint", GoRun = "go run",
        GitClone = "git clone", Just = "just", Mise = "mise", Task = "task", TaskRunner = "task runner",
        Rake = "rake", Mix = "mix",
        Dart = "dart", Zig = "zig", Cmake = "cmake", Meson = "meson", Ffmpeg = "ffmpeg", Latex = "latex",
        Jupyter = "jupyter", Playwright = "playwright", DockerRun = "docker run",
        DockerCompose = "docker compose", Terraform = "terraform", Ansible = "ansible",
        HuggingFace = "huggingface-cli", DevServer = "dev server",
    }
    15_000 => {
        NpmInstall = "npm install", PnpmInstall = "pnpm install", YarnInstall = "yarn install",
        BunInstall = "bun install", PipInstall = "pip install", UvInstall = "uv install",
        PoetryInstall = "poetry install", BundleInstall = "bundle install",
        ComposerInstall = "composer install", GoMod = "go mod", Apt = "apt", Brew = "brew", Nix = "nix",
        Rustup = "rustup", NpmBuild = "npm run build", PnpmBuild = "pnpm build", YarnBuild = "yarn build",
        BunBuild = "bun build", Vite = "vite", Webpack = "webpack", Next = "next", Turbo = "turbo", Nx = "nx",
        CargoBuild = "cargo build", CargoCheck = "cargo check", CargoClippy = "cargo clippy",
        CargoRun = "cargo run", GoBuild = "go build", Make = "make", Ninja = "ninja", Maven = "mvn",
        Gradle = "gradle", Sbt = "sbt", Bazel = "bazel", Dotnet = "dotnet", DotnetBuild = "dotnet build",
        Swift = "swift", Xcodebuild = "xcodebuild", Flutter = "flutter", DockerPull = "docker pull",
        NpmCheck = "npm run check", PnpmCheck = "pnpm check", YarnCheck = "yarn run check",
    }
    20_000 => {
        NpmTest = "npm test", PnpmTest = "pnpm test", YarnTest = "yarn test", BunTest = "bun test",
        NodeTest = "node --test", DenoTest = "deno test", Jest = "jest", Vitest = "vitest", Mocha = "mocha",
        PlaywrightTest = "playwright test", Cypress = "cypress", Pytest = "pytest", Unittest = "unittest",
        Tox = "tox", Nox = "nox", DjangoTest = "manage.py test", CargoTest = "cargo test",
        CargoNextest = "cargo nextest", GoTest = "go test", MavenTest = "mvn test",
        GradleTest = "gradle test", SbtTest = "sbt test", BazelTest = "bazel test",
        DotnetTest = "dotnet test", Rspec = "rspec", RailsTest = "rails test", RakeTest = "rake test",
        Phpunit = "phpunit", Pest = "pest", MixTest = "mix test", SwiftTest = "swift test",
        XcodebuildTest = "xcodebuild test", DartTest = "dart test", FlutterTest = "flutter test",
        Ctest = "ctest", MakeTest = "make test", TestScript = "test script", TestRunner = "test runner",
    }
    60_000 => {
        Subagent = "subagent", DockerBuild = "docker build", CargoInstall = "cargo install",
        CargoBench = "cargo bench", GhWatch = "gh watch",
    }
}

/// Whether a call with this program ran a shell command.
pub fn is_command(program: Option<Program>) -> bool {
    program.is_some_and(|program| program != Program::Subagent)
}
