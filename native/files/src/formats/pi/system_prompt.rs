//! The start of the context. Pi logs it as a system message, and each later change to it as another.

use std::collections::BTreeMap;

use serde::de::MapAccess;
use serde_json::Value;
use serde_json::value::RawValue;
use tooltime_core::json::{self, Fields, Raw};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::ToolName;
use tooltime_core::record::PromptPiece;

use crate::formats::content::unescaped_length;
use crate::formats::draft::fields::row_part;

/// The sections that are reported under a name of their own.
const NAMED_SECTIONS: [(&str, &str); 2] = [("project_context", "agents-md"), ("skills", "skills")];

/// What one system message sets.
#[derive(Default)]
pub struct SystemPrompt<'a> {
    sections: Option<&'a RawValue>,
    tools_added: Option<&'a RawValue>,
    tools_removed: Option<&'a RawValue>,
}

row_part! {
    /// The declaration of a tool.
    Declaration<'a> { name: Raw<'a> = value("name") }
}

impl<'de> Fields<'de> for SystemPrompt<'de> {
    fn read<A: MapAccess<'de>>(&mut self, key: &str, object: &mut A) -> Result<(), A::Error> {
        match key {
            "sections" => self.sections = object.next_value()?,
            "toolsAdded" => self.tools_added = object.next_value()?,
            "toolsRemoved" => self.tools_removed = object.next_value()?,
            _ => json::skip(object)?,
        }
        Ok(())
    }
}

impl SystemPrompt<'_> {
    /// `text_chars` is the length of what the message says outside any section.
    pub fn pieces(&self, text_chars: u64) -> Vec<PromptPiece> {
        let text =
            (text_chars > 0).then(|| PromptPiece { key: Digest::of(()), name: None, chars: text_chars });
        let sections =
            parsed::<BTreeMap<String, &RawValue>>(self.sections).into_iter().map(|(section, text)| {
                let name = NAMED_SECTIONS
                    .iter()
                    .find(|(known, _)| *known == section)
                    .and_then(|(_, name)| ToolName::parse(name));
                PromptPiece {
                    key: Digest::of(("section", section)),
                    name,
                    chars: unescaped_length(text) as u64,
                }
            });
        let tools = [(self.tools_removed, false), (self.tools_added, true)].into_iter().flat_map(
            |(list, is_added)| {
                parsed::<Vec<&RawValue>>(list).into_iter().map(move |tool| {
                    let declaration = json::parse::<Declaration>(tool.get()).unwrap_or_default();
                    let name = declaration.name.text().unwrap_or_default();
                    // It is written again, so that its size doesn't depend on how the file is spaced.
                    let chars =
                        if is_added { parsed::<Value>(Some(tool)).to_string().len() as u64 } else { 0 };
                    PromptPiece { key: Digest::of(("tool", name)), name: server_of(name), chars }
                })
            },
        );
        text.into_iter().chain(sections).chain(tools).collect()
    }
}

/// A value of another shape sets nothing.
fn parsed<'a, T: Default + serde::Deserialize<'a>>(json: Option<&'a RawValue>) -> T {
    json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
}

/// `mcp__github` for the tool `mcp__GitHub__search`.
fn server_of(tool: &str) -> Option<ToolName> {
    let (server, _) = tool.strip_prefix("mcp__")?.split_once("__")?;
    ToolName::parse(&format!("mcp__{}", server.to_ascii_lowercase()))
}
