//! What the shell classifier shares with other tools: path scopes, SQL and program names.

use tooltime_core::classify::{Project, is_writing_sql};
use tooltime_core::model::Program;
use tooltime_core::model::vocabulary::Scope::{Outside, Project as Whole, Root, Targeted};

#[test]
fn paths_have_scopes() {
    let posix = Project::new("/home/ada/shop/", Some("/home/ada"));
    let homeless = Project::new("/srv/./old/../shop", None);
    let windows = Project::new(r"C:\Users\Ada\shop", Some(r"C:\Users\Ada"));
    for (project, scope, paths) in [
        (&posix, Whole, &["", ".", "./", "src/..", "../shop", "~/shop", "/home/ada/shop//"][..]),
        (&posix, Targeted, &["src", "./a b", "~/shop/src", "/home/ada/shop/src/../lib", "C:/a"]),
        (&posix, Outside, &["../shop2", "/home/ada/shopping", "/home", "~/.ssh", "~bob", "/HOME/ada/shop"]),
        (&posix, Root, &["/", "~", "~/", "..", "/home/ada", "../../../../..", "/tmp/.."]),
        (&homeless, Whole, &["/srv/shop"]),
        (&homeless, Outside, &["~/shop", "/home/ada", ".."]),
        (&homeless, Root, &["~", "/"]),
        (&windows, Whole, &[".", "c:/users/ada/shop", "/c/Users/Ada/shop", r"~\shop"]),
        (&windows, Targeted, &[r"src\a.ts", r"C:\Users\Ada\shop\src"]),
        (&windows, Outside, &[r"D:\data", r"..\other"]),
        (&windows, Root, &[r"C:\", "D:", "..", "~"]),
    ] {
        for path in paths {
            assert_eq!(project.scope_of(path), scope, "{path}");
        }
    }
}

#[test]
fn writing_sql_is_recognised() {
    for text in [
        "INSERT INTO carts VALUES (1)",
        "update public.carts c set total = 0",
        "-- tidy up\ndelete from carts",
        "select 1; DROP TABLE carts",
        "with old as (delete from carts returning *) select * from old",
        "explain analyze update carts set total = 0",
        "create or replace view v as select 1",
        "create unique index on carts (id)",
        "alter table carts add column note text",
        "truncate carts",
        "grant select on carts to ada",
        "select * into backup from carts",
        "select setval('carts_id_seq', 1)",
        "call refresh_totals()",
    ] {
        assert!(is_writing_sql(text), "{text}");
    }
}

#[test]
fn reads_and_prose_are_not_writing_sql() {
    for text in [
        "",
        "select updated_at, deleted from carts",
        "select 'a; drop table carts' from t",
        "select 1 /* ; delete from carts */",
        "with recent as (select * from carts) select * from recent",
        "how to create table in postgres",
        "update the docs to set expectations",
        "create react app",
        "drop shadow in css",
        "select text from a pdf and paste into word",
        "what's the difference between insert and upsert",
    ] {
        assert!(!is_writing_sql(text), "{text}");
    }
}

#[test]
fn program_names_are_few_and_distinct() {
    assert!(Program::ALL.len() <= 250);
    for &program in Program::ALL {
        assert_eq!(Program::parse(program.as_str()), Some(program));
    }
}
