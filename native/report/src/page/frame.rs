//! The document around the sections: its policy, style, script, header and footer.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::parts::phrases;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// One card of the page. It is left out if its body is empty.
pub struct Section {
    pub id: &'static str,
    pub heading: &'static str,
    pub body: Markup,
}

pub fn page(
    title: &str,
    subtitle: &str,
    opening: Markup,
    mut sections: Vec<Section>,
    with_commands: bool,
) -> String {
    sections.retain(|section| !section.body.0.is_empty());
    // A browser hashes the script after it has made line ends plain, and a checkout on Windows may not have.
    let script = SCRIPT.replace("\r\n", "\n");
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy"
                    content={ "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" (hash) "'" };
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (title) }
                    p { (phrases(subtitle)) }
                    @if !sections.is_empty() {
                        nav aria-label="Sections" {
                            @for section in &sections { a href={ "#" (section.id) } { (section.heading) } " " }
                        }
                    }
                }
                main {
                    @if !opening.0.is_empty() { section #summary aria-label="Summary" { (opening) } }
                    @for Section { id, heading, body } in &sections { section id=(id) { h2 { (heading) } (body) } }
                }
                footer {
                    "Made by Pi Tooltime. "
                    @if with_commands {
                        "This page holds prompts, commands, paths and ids. Read it before you share it."
                    } @else {
                        "This page holds the names of tools, programs and models, with times, costs and counts. "
                        "It holds no prompt, command, result, path or id."
                    }
                }
                script { (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}
